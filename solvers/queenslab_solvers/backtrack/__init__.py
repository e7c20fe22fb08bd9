"""The compiled backtracker."""
