"""What draws the shipped sample. `python -m tools.sample` draws it again from its seeds.

There are two stills for each of the 39 labels, and clips of the 15 single movements and 5 combined ones, with their
exact paths in data/poses. Each shot's camera, lens and light are set up from its label, and tests/sample measures them.
The reference descriptions are filled in from the labels, so a judge's score on them says nothing of real prose. There
is no motion blur, lens distortion or rolling shutter, so an estimator does better here than on film.
"""
