"""Changes that make a program cheaper, and that its flow proves harmless. `asm.savings.find.savings_in` finds them."""
