"""How a run reaches a model: consent, prompts, the queue and the session."""
