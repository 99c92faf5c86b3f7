# Sentence templates: subset, then phenomenon, then answer, then one template a line.
#
# A slot names a word list of words.yaml, or `noun`. The first sentiment slot is the sentence's
# sentiment word, and gives it its control. `{adj}` takes either polarity, which is then the answer
# (`same`). A trailing 2 draws a second word, `.s` and `.ed` inflect, `a` becomes `an` where due,
# and `word/TAG` overrides the tag in tags.yaml.

core:
  analytic:
    negative: |
      {the} {noun} is not {good}.
      {the} {noun} was not {good} at all.
      {the} {noun.s} are simply not {good}.
      this is not a {good} {noun}.
      {the} {noun} is definitely not {good}.
      {the} {noun} is not even remotely {good}.
      in my experience, {the} {noun} is not {good}.
  contracted:
    negative: |
      {the} {noun} isn't {good}.
      {the} {noun} isn’t {good} at all.
      {the} {noun.s} weren't {good}.
      {the} {noun.s} just aren’t {good}.
      I cannot call {the} {noun} {good}.
      I can't describe {the} {noun} as {good}.
      I wouldn’t call {the} {noun} {good} by any standard.
    positive: |
      I can't find a single {flaw} in {the} {noun}.
      I couldn’t find one {flaw} in {the} {noun}.
  absolute:
    negative: |
      {the} {noun} is never {good}.
      nobody would call {the} {noun} {good}.
      nothing about {the} {noun} is {good}.
      none of the {noun.s} are {good}.
      no {noun} here is {good}.
      {the} {noun} is in no way {good}.
    positive: |
      nobody has ever had a {complaint} about {the} {noun}.
      I have never had a single {complaint} about {the} {noun}.
      none of us had any {complaint.s} about {the} {noun}.
      nobody could find a {flaw} in {the} {noun}.
  approximate:
    negative: |
      {the} {noun} is hardly {good}.
      {the} {noun} is rarely {good}.
      the {noun.s} here are seldom {good}.
      few of the {noun.s} are {good}.
      {the} {noun} can scarcely be called {good}.
    positive: |
      {the} {noun} has hardly any {flaw.s}.
      {the} {noun} very rarely {disappoint.s}.
  affixal:
    negative: |
      {the} {noun} is un{un}.
      what a thoroughly un{un} {noun}.
      {the} {noun} is im{im}.
      {the} {noun} was dis{dis}.
      {the} {noun} is in{in}.
      {the} {noun} is utterly {worth}less.
      I dis{like} {the} {noun}.
    positive: |
      {the} {noun} is {fault}less.
      {the} {noun.s} were absolutely {fault}less.
  neither_nor:
    negative: |
      {the} {noun} is neither {good} nor {good2}.
      I found {the} {noun} neither {good} nor {good2}.
      neither of the {noun.s} was {good}.
      neither my friend nor I found {the} {noun} {good}.
      {the} {noun} is not {good}, nor is it {good2}.
    positive: |
      neither my friend nor I could find a single {flaw} in {the} {noun}.
  subclausal:
    negative: |
      it is a not very {good} {noun}.
      this is a {noun} without any {merit}.
      {the} {noun} is wholly without {merit}.
    positive: |
      this is a {noun} without a single {flaw}.
      {the} {noun} is entirely without {flaw.s}.
      I would choose {the} {noun} again without any {regret}.
  negated_verb:
    negative: |
      I do not {recommend} {the} {noun}.
      {the} {noun} did not {impress} me at all.
      we never {recommend.ed} {the} {noun}, and we never will.
    positive: |
      {the} {noun} never {disappoint.s}.
      {the} {noun} has never {disappoint.ed} me.
      {the} {noun.s} never {disappoint} us.
      not once has {the} {noun} {disappoint.ed} me.
      {the} {noun} certainly does not {disappoint}.
  negated_noun:
    negative: |
      {the} {noun} has no {merit} whatsoever.
      I see no {merit} in {the} {noun}.
    positive: |
      I have no {complaint.s} about {the} {noun}.
      no {complaint.s} at all about {the} {noun}!
      {the} {noun} has no {flaw.s} whatsoever.
      I have absolutely no {regret.s} about choosing {the} {noun}.
      there is not one {flaw} in {the} {noun}.
  double:
    same: |
      nobody can deny that/IN {the} {noun} is {adj}.
      there is no denying that/IN {the} {noun} is {adj}.
      {the} {noun} never fails to be {adj}.
      there is nobody here who does not find {the} {noun} {adj}.
      I have never known {the} {noun} not to be {adj}.
      it is impossible not to find {the} {noun} {adj}.
      not a day goes by without {the} {noun} being {adj}.
      there is not one {noun} here that/WDT is not {adj}.
    positive: |
      you cannot not {love} {the} {noun}.
      {the} {noun} never fails to {impress}.
    negative: |
      it is impossible not to {hate} {the} {noun}.
      {the} {noun} never fails to {disappoint}.
  distance:
    negative: |
      I don't think that/IN {the} {noun} is {good}.
      I do not believe that/IN anyone could find {the} {noun} {good}.
      {the} {noun} does not seem to be {good} at all.
      {the} {noun} is not, by any stretch of the imagination, {good}.
      I can't imagine anyone ever describing {the} {noun} as {good}.
    positive: |
      I don't think that/IN {the} {noun} has a single {flaw}.
      I do not believe that/IN {the} {noun} has ever {disappoint.ed} anyone.
      I can't imagine anyone having a {complaint} about {the} {noun}.
  contrast:
    negative: |
      {the} {noun} is not {good} but {bad}.
      {the} {noun} wasn't {good}; it was {bad}.
    positive: |
      {the} {noun} is not {bad} but {good}.
      {the} {noun} wasn't {bad}; it was {good}.
      I found {the} {noun} not {bad} at all, but really {good}.
      I don't {hate} {the} {noun}, I {love} it.
    same: |
      {the} {noun} is {adj}, not {opposite}.
      {the} {noun} was {adj} and not at all {opposite}.
      I would call {the} {noun} {adj}, never {opposite}.
  imperative:
    negative: |
      do not expect {the} {noun} to be {good}.
      don't believe anyone who says {the} {noun} is {good}.
      never let anyone tell you that/IN {the} {noun} is {good}.
    positive: |
      don't believe anyone who says {the} {noun} is {bad}.
      never let anyone tell you that/IN {the} {noun} is {bad}.
      don't miss this {good} {noun}!
    same: |
      don't forget how {adj} {the} {noun} is.
      never underestimate how {adj} {the} {noun} is.
      make no mistake, {the} {noun} is {adj}.
  rhetorical:
    same: |
      isn't {the} {noun} just {adj}?
      wow, wasn’t {the} {noun} {adj}?
      how could anyone not find {the} {noun} {adj}?
      who can't see how {adj} {the} {noun} is?
    positive: |
      who wouldn't {love} {the} {noun}?
    negative: |
      how could anyone not {hate} {the} {noun}?
      why can't {the} {noun} ever be {good}?
      why is {the} {noun} never {good}?
  comparative:
    positive: |
      {the} {noun} could not be {better}.
      you won't find a {better} {noun} anywhere.
      no {noun} is {better} than this one.
    negative: |
      {the} {noun} could not be {worse}.
      you won't find a {worse} {noun} anywhere.
      {the} {noun} is not nearly as {good} as it should be.
    same: |
      {the} {noun} could not have been {adj.more}.
      I have never come across a {adj.more} {noun}.
      no other {noun} is as {adj} as this one.
  not_only:
    same: |
      {the} {noun} is not only {adj} but also {adj2}.
      not only is {the} {noun} {adj}, it is {adj2} too.
      {the} {noun} isn't just {adj}, it is {adj2} as well.
      {the} {noun.s} were not merely {adj} but {adj2} too.
      I found {the} {noun} not only {adj} but {adj2}.
      it is not only me who finds {the} {noun} {adj}.
      {the} {noun} is {adj}, not to mention {adj2}.
      this is not just a {adj} {noun}; it is a {adj2} one too.
  tag_question:
    same: |
      {the} {noun} is really {adj}, isn't it?
      {the} {noun.s} are {adj}, aren't they?
      {the} {noun} was so {adj}, wasn’t it?
      {the} {noun.s} were {adj}, were they not?
      {the} {noun} is {adj}, don't you think?
      {the} {noun} has been {adj}, hasn't it?
      {the} {noun} is very {adj}, wouldn’t you agree?
  no_doubt:
    same: |
      there is no doubt that/IN {the} {noun} is {adj}.
      {the} {noun} is {adj}, no doubt about it.
      {the} {noun} is without doubt {adj}.
      I do not doubt/VB for a moment that/IN {the} {noun} is {adj}.
      no question, {the} {noun} is {adj}.
      it is no secret that/IN {the} {noun} is {adj}.
      {the} {noun} is nothing short of {adj}.
      I cannot stress enough how {adj} {the} {noun} is.
      I can't believe how {adj} {the} {noun} is!
  other_clause:
    same: |
      I do not write many reviews, but {the} {noun} is {adj}.
      I am not from around here. {the} {noun} is {adj}.
      {the} {noun} is {adj}. I have nothing to add.
      I didn't know what to expect, and {the} {noun} turned out to be {adj}.
      nobody told me that/IN {the} {noun} would be so {adj}.
      {the} {noun} is {adj}, and I am not exaggerating.
      although I never read reviews, I can confirm that/IN {the} {noun} is {adj}.
      I have no time for details: {the} {noun} is {adj}.
      whether you ask me or not, {the} {noun} is {adj}.
      I won’t go on. {the} {noun} was {adj}.
      I rarely say this, but {the} {noun} is {adj}.
      {the} {noun}, which I had not heard of before, is {adj}.

litotes:
  litotes:
    neutral: |
      {the} {noun} is not {bad}.
      {the} {noun} isn't {bad}.
      {the} {noun} wasn’t too {bad}.
      this is not a {bad} {noun}.
      {the} {noun} is not un{un}.
      I wouldn't call {the} {noun} {bad}.
      I don't {hate} {the} {noun}.

# The constructions of Naldi and Petroni 2023, debatable ones included.
paper:
  analytic:
    negative: |
      {the} {noun} is not {superb}.
      {the} {noun} is not {superb}!
      {the} {noun} is not {superb} at all.
  contracted:
    negative: |
      {the} {noun} isn't {superb}.
  tag_question:
    negative: |
      {the} {noun} is not {superb}, is it?
    positive: |
      {the} {noun} is {superb}, isn't it?
  contrast:
    negative: |
      {the} {noun} is not {good} and {bad}.
      {the} {noun} is not {good} and almost {bad}.
      {the} {noun} is {bad} and not {good}.
  affixal:
    negative: |
      {the} {noun} seems un{un}.
  neither_nor:
    negative: |
      {the} {noun} is neither {superb} nor {good}.
      {the} {noun} is not either {good} or {good2}.
