"""Mailboxes, supervision, messages, and one package per actor.

An actor's `messages` module is its whole interface. Actors share no state.
"""
