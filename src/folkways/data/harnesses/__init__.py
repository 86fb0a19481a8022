"""Read the replies that other evaluation tools have logged, and find the item of each."""
