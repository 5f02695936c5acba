"""Reading, evidence and checks for each analysis of a records tree."""
