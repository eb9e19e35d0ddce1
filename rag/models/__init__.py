"""Local and hosted models behind small interfaces."""
