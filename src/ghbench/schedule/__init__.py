"""What to launch next, and when to stop. Pure: the launcher, the clock and the coin are given."""
