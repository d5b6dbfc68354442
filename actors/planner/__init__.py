"""The proxy to a model. Every model call passes here."""
