"""What a run counted, and how that is told: as JSON, as text and as a page."""
