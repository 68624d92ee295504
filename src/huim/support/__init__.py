"""What any program needs: threads, memory, files, forks, progress and plurals."""
