"""What goes back to the course's site: its gradebook filled in, and everybody's feedback. All of it works on bytes."""
