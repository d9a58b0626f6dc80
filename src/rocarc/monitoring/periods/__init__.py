"""What a period is, and when it is finished, in the future or out of order."""
