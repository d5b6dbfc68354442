"""Has independent verifiers review the agent's turns and its risky tool calls. It is opt-in."""
