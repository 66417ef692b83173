"""Measures what an assistant gets under each way of briefing. It calls no model."""
