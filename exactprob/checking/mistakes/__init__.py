"""The one catalogue of mistakes, for the checker's diagnosis and for exams' wrong options."""
