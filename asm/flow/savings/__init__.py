"""Changes that make a program cheaper, and that its flow proves harmless. `asm.flow.savings.find.savings_in` finds them."""
