"""Tables, pages and plots. It takes data and computes nothing."""
