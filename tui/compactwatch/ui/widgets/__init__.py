"""Widgets draw what they are given. They follow no file and run no command."""
