"""Reading the data of the tools that ccsm replaces. Their files are never written."""
