"""What ghbench does: a module for each job of the user, as functions over plain values."""
