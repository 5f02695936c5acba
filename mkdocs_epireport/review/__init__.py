"""What a reviewer gets: findings in the forges' formats, the meaning of a change, and drift."""
