"""The actor for CPU-heavy work: applying the rules, comparing pictures and rendering reports."""
