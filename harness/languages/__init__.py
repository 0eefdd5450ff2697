"""Building, running and explaining a program in each language that students write."""
