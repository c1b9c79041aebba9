"""What the methods for finitely many outcomes share: ranges, rows and cells."""
