"""Lessons: prepared scenes in order, with prompts, staged actions and questions."""
