"""The table of integrals, series and limits that have closed forms."""
