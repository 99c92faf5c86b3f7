# Simplified Penn tags for the templates' own words. NEG marks a negator. Any verb form is VB.

NEG: >-
  not n't n’t never no nobody nothing none neither nor hardly rarely seldom scarcely few without impossible
  nowhere barely
DT: the this that these those a any one many other an some such
PRP: i me it you we us they my anyone everyone somebody u
MD: can could would will should might
IN: at in by as about of with from than for whether although around if till until over according when
TO: to
CC: but and or either
EX: there
WP: who what which
WDT: whichever
WRB: how why
RP: out on across up
UH: wow omg btw tbh
JJ: >-
  single real short alphabetical better decent delighted general more much poor same second slightest true wrong
  afraid alone last
NN: >-
  bit part reason fact anything interest
  experience standard way friend day stretch imagination mistake doubt moment question secret reviews time
  details rest agenda customer effort exaggeration excuse expert fan feedback friends idea neighbour
  notes order paragraph people ppl record reviewers sister star stars thursday tuesday today truth wonder
  words life person degree hesitation
RB: >-
  sadly particularly clearly highly
  all simply definitely even remotely just here ever very thoroughly utterly absolutely too wholly entirely
  again once certainly whatsoever really anywhere nearly only also well merely so enough almost before ago
  anymore far further happily hard long longer now usually yet surely honestly
VB: >-
  is was are were be been being am has have had having do does did call called describe describing find finds
  found choose choosing see deny denying fails known goes think believe seem seems imagine expect says let tell
  miss forget underestimate make come mention agree stress write add know turned told exaggerating read confirm
  ask go say heard joking recommend said notice put speak lost complaining asked become cared comment complained discuss ended express fault feared get given
  giving gonna got help hesitate hoped ignore leave lie listed looked made mentioned mind noticing
  overstate pretend promised realise recommending seen stayed talking thought used wait wanted
  warned need admitting calling finding remember prepared imagined joking stop telling
CD: five
