"""Does what a visitor does: moves the mouse, follows links and uses controls."""
