"""The flags of each command. They import nothing heavy, so that ``--help`` answers at once."""
