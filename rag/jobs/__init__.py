"""The job queue in SQL, its workers and its schedules."""
