"""Of 24 numbers, one appears twice."""

from harness import Grid, Puzzle, interrupt

COUNT = 24


class Twin(Puzzle):
    def draw(self, random):
        numbers = random.sample(range(1, 1000), COUNT - 1)
        numbers.append(numbers[0])
        random.shuffle(numbers)
        return numbers

    def start(self):
        self.base = None

    @interrupt(610, takes=[1])
    def give_numbers(self, base):
        """Fills the 24 words at the address in $1."""
        if self.base is not None:
            self.refuse("swi 610 ran a second time.", "Call it once.")
        self.fill(base, self.field, protect=True, storage=False)
        self.base = base

    def verdict(self):
        answer = self.register(2)
        if answer is None:
            return "The program returned with no value in $2."
        if self.field.count(answer) != 2:
            return f"The program returned {answer}, which does not appear twice."
        return None

    def picture(self):
        return [Grid("The numbers", self.field, columns=8, address=self.base)]
