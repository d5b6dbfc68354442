"""The planner actor, which sends every model call and stores its request and reply."""
