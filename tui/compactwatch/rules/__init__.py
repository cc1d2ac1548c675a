"""Find rules, and judge them against what the model has."""
