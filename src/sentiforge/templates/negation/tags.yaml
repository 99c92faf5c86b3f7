# Simplified Penn tags for the templates' own words. NEG marks a negator. Any verb form is VB.

NEG: not n't n’t never no nobody nothing none neither nor hardly rarely seldom scarcely few without impossible
DT: the this that these those a any one many other
PRP: i me it you we us they my anyone
MD: can could would will should
IN: at in by as about of with from than for whether although around
TO: to
CC: but and or either
EX: there
WP: who what which
WRB: how why
RP: out on across
UH: wow
JJ: single real short
NN: experience standard way friend day stretch imagination mistake doubt moment question secret reviews time details rest
RB: >-
  all simply definitely even remotely just here ever very thoroughly utterly absolutely too wholly entirely again
  once certainly whatsoever really anywhere nearly only also well merely so enough almost before
VB: >-
  is was are were be been being am has have had having do does did call called describe describing find finds found
  choose choosing see deny denying fails known goes think believe seem seems imagine expect says let tell
  miss forget underestimate make come mention agree stress write add know turned told exaggerating read confirm
  ask go say heard
