"""Changes that make a program cheaper, and that its flow proves harmless."""
