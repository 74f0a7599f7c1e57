"""Which stacks are published or could be installed, for some hardware. It must stay quick."""
