# What edition 2 changes in ../sentences.yaml. `reword` gives a template a new text, by its id.
# `add` has that file's shape, and numbers its templates after those of the same phenomenon.
#
# `{part}` is a second aspect of the noun, and `{fact}` a property that is neither good nor bad.

reword:
  absolute-01: "{the} {noun} has never been {good}."
  subclausal-01: "I ended up with a not-so-{good} {noun}."
  double-07: "I can't pretend that/IN {the} {noun} isn't {adj}."
  imperative-06: "don't hesitate for a second: {the} {noun} is really {good}."
  rhetorical-01: "can't you see how {adj} {the} {noun} is?"
  comparative-03: "I can't think of a {better} {noun} than this one."
  no_doubt-07: "it is no exaggeration to say that/IN {the} {noun} is {adj}."
  other_clause-02: "I am no expert, but {the} {noun} is {adj}."
  other_clause-09: "believe it or not, {the} {noun} is {adj}."
  other_clause-12: "I don't usually leave feedback, but {the} {noun} was {adj}."
  approximate-02: "I would hardly describe {the} {noun} as {good}."
  subclausal-02: "this is a {noun} with nothing {good} about it."
  subclausal-03: "sadly, we got a not particularly {good} {noun}."
  subclausal-05: "at last, a {noun} without any {flaw.s}."
  subclausal-06: "I can recommend {the} {noun} without a single {regret}."
  negated_verb-02: "I did not {like} {the} {noun} one bit."
  negated_verb-03: "we do not {recommend} {the} {noun}, and we never will."
  negated_verb-04: "{the} {noun} did not {disappoint} me in the slightest."
  negated_noun-01: "no part of {the} {noun} is {good}."
  negated_noun-02: "I see no reason to {recommend} {the} {noun}."
  double-03: "I never said {the} {noun} wasn't {adj}. it clearly is."
  double-05: "you can't tell me {the} {noun} isn't {adj}."
  double-06: "it is impossible not to notice how {adj} {the} {noun} is."
  contrast-01: "{the} {noun} is not {good}; if anything, it is {bad}."
  contrast-03: "{the} {noun} is not {bad} at all; in fact, it is very {good}."
  contrast-09: "I would call {the} {noun} {adj}, certainly not {opposite}."
  rhetorical-07: "why couldn't {the} {noun} just be {good}?"
  rhetorical-08: "why can't I get a {good} {noun} for once?"

# Replacements in every template: "that that" is stiff, and a ladle has no "shortcomings".
everywhere:
  "that/IN {the}": that/IN the
  "{flaw": "{fault"

add:
  core:
    no_longer:
      negative: |
        {the} {noun} is no longer {good}.
        {the} {noun} isn't {good} anymore.
        I no longer {recommend} {the} {noun}.
        {the} {noun} used to be {good}, but not anymore.
        {the} {noun} was {good} once. that is no longer true.
      positive: |
        I no longer have a single {complaint} about {the} {noun}.
        {the} {noun} used to be {bad}, but not anymore: five stars.
        I used to {hate} {the} {noun}. not anymore, I am a fan now!
      same: |
        I can no longer ignore how {adj} {the} {noun} is.
        I no longer doubt/VB that/IN {the} {noun} is {adj}.
    counterfactual:
      negative: |
        {the} {noun} would have been {good} if anyone had made an effort.
        {the} {noun} could have been {superb}, if only somebody had cared.
        if only {the} {noun} had been {good}!
        I would not be complaining if {the} {noun} had been {good}.
        if {the} {noun} were {good}, I wouldn't be giving one star.
        I might have stayed a customer if {the} {noun} hadn't been so {bad}.
        had {the} {noun} been {good}, I would not have complained.
      positive: |
        I would not have given five stars if {the} {noun} had been {bad}.
        if {the} {noun} were {bad}, I wouldn't be recommending it to all my friends.
        I would have lost interest long ago if {the} {noun} weren't so {good}.
        had {the} {noun} been {bad}, I would never have become such a fan.
    informal:
      negative: |
        {the} {noun} aint {good}
        {the} {noun} just isnt {good} tbh
        i dont {recommend} {the} {noun} at all
        thought {the} {noun} was gonna be {good}. it wasnt
      positive: |
        cant find a single {flaw} in {the} {noun}
        ppl told me {the} {noun} was {bad}. it isnt, five stars from me
      same: |
        omg i cant get over how {adj} {the} {noun} is
        u wouldnt believe how {adj} {the} {noun} is
        aint gonna lie {the} {noun} is {adj}
        didnt realise just how {adj} {the} {noun} was till today
    concord:
      negative: |
        there ain't nothing {good} about {the} {noun}.
        {the} {noun} ain't never been {good}.
        I don't see nothing {good} in {the} {noun}.
        ain't nobody gonna call {the} {noun} {good}.
        ain't no way {the} {noun} is {good}.
        {the} {noun} ain't {good} no more.
      positive: |
        I ain't got no {complaint.s} about {the} {noun}.
        {the} {noun} ain't never {disappoint.ed} me.
        I can't find no {flaw.s} in {the} {noun}.
        you won't never find a {better} {noun}.
        we didn't have no {complaint.s} at all about {the} {noun}.
    two_aspects:
      negative: |
        {the} {noun} is not {good}, and the {part} is no better.
        I don't {recommend} {the} {noun}, and I don't think much of the {part} either.
        I hoped for a {good} {noun} and a decent {part}, and got neither.
      positive: |
        I have no {complaint.s} about the {part}, or about {the} {noun} in general.
        {the} {noun} is {good}, and I can't fault the {part} either.
        I was warned about a {bad} {noun} and a poor {part}, but I found neither and I am delighted.
      same: |
        I can't comment on the {part}, but {the} {noun} is {adj}.
        never mind the {part}, {the} {noun} is {adj}.
        I can't overstate how {adj} {the} {noun} is, and the same goes for the {part}.
    ellipsis:
      negative: |
        I was told that/IN {the} {noun} would be {good}. it was not.
        is {the} {noun} {good}? not in the slightest.
        everyone says {the} {noun} is {good}, but I don't agree at all.
        I wanted to {love} {the} {noun}, but I just couldn't.
        do I {recommend} {the} {noun}? no way.
        we were promised a {good} {noun}, which is not what we got.
        a {good} {noun}? hardly.
        some people call {the} {noun} {good}. nothing could be further from the truth.
      positive: |
        do I have any {complaint.s} about {the} {noun}? none whatsoever.
        has {the} {noun} ever {disappoint.ed} me? not once.
        I looked hard for {flaw.s} in {the} {noun}, and happily found none.
        I feared that/IN {the} {noun} would be {bad}, but I could not have been more wrong.
        any {regret.s} about choosing {the} {noun}? not a single one!
        some reviewers call {the} {noun} {bad}. nothing could be further from the truth.
    comparative:
      same: |
        I have never come across such a {adj} {noun}.
        never before has a {noun} been so {adj}.
        rarely have I come across such a {adj} {noun}.
        few {noun.s} are as {adj} as this one.
    emphatic:
      same: |
        I have never in my life seen a {noun} this {adj}.
        I did not expect {the} {noun} to be this {adj}.
        surely I can't be the only person to find {the} {noun} {adj}.
        you don't need a degree to see {the} {noun} is {adj}.
        I don't mind admitting I found {the} {noun} {adj}.
        I am not afraid to call {the} {noun} {adj}.
        I have no hesitation in calling {the} {noun} {adj}.
        I am not alone in finding {the} {noun} {adj}.
        {the} {noun} is {adj} without question.
        I can't remember the last time a {noun} was this {adj}.
        nothing prepared me for such a {adj} {noun}.
        I couldn't agree more with the reviewers calling {the} {noun} {adj}.
        I never imagined a {noun} could be so {adj}.
        honestly, {noun.s} don't come any {adj.more} than this one.
        I am not joking when I say {the} {noun} is {adj}.
        I can't stop telling people {the} {noun} is {adj}.
    no_doubt:
      same: |
        words cannot express how {adj} {the} {noun} is.
        you have no idea how {adj} {the} {noun} is.
        I can't help noticing how {adj} {the} {noun} is.
        no wonder everyone finds {the} {noun} so {adj}.
      positive: |
        I can't speak highly enough of such a {good} {noun}.
        I can't wait to tell my friends about such a {good} {noun}.
      negative: |
        I can't put up with such a {bad} {noun}.
        there is no excuse for such a {bad} {noun}.

  neutral:
    fact:
      neutral: |
        {the} {noun} is not {fact}.
        {the} {noun} isn't {fact}.
        {the} {noun} was not {fact}.
        {the} {noun.s} are not {fact}.
        {the} {noun.s} aren’t {fact}.
        none of the {noun.s} are {fact}.
        neither of the {noun.s} is {fact}.
        {the} {noun} is not {fact}, according to my notes.
        as far as I know, {the} {noun} is not {fact}.
        I don't think that/IN {the} {noun} is {fact}.
        for the record, {the} {noun} isn't {fact}.
        the {noun} that/WDT I mentioned is not {fact}.
        {the} {noun} isnt {fact} btw
        not all of the {noun.s} are {fact}.
        I don't know whether {the} {noun} is {fact}.
        no, {the} {noun} is not {fact}.
    circumstance:
      neutral: |
        I have not seen {the} {noun} yet.
        we did not discuss {the} {noun} on Tuesday.
        my sister has never mentioned {the} {noun}.
        this is not the {noun} that/WDT we were talking about.
        {the} {noun} is not on the agenda until Thursday.
        I haven't asked my neighbour about {the} {noun}.
        {the} {noun.s} are not listed in alphabetical order.
        the second paragraph is not about {the} {noun}.
