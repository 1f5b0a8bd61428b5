"""What draws the shipped sample's stills and clips. `python -m tools.sample` draws them again from their seeds.

There are two stills for each of the 39 labels, and clips of the 15 single movements and 5 combined ones, with their
exact paths in data/poses. Each shot's camera, lens and light are set up from its label, and tests/sample measures them.
There is no motion blur, lens distortion or rolling shutter, so an estimator does better here than on film.

The annotations beside them are fixed, since stored results name their fingerprint. Their reference descriptions are set
sentences for each label, so a judge's score on them says nothing of real prose.
"""
