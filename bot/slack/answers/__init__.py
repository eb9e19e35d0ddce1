"""What can be done with an answer: its proof, its original file, and taking it back."""
