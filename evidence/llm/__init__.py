"""What is sent to a language model, and how its reply is read."""
