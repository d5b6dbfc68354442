"""The actor runtime, and one package for each actor.

An actor's `messages` module is its whole interface. Actors share no state.
"""
