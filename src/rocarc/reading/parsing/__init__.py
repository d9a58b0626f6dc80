"""Text as people write it: numbers, dates, spellings, and the precision that they show."""
