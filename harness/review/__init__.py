"""The web app in which staff review a class. All that it saves are decisions in the class's record."""
