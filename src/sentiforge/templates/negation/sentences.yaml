# Sentence templates: subset, then phenomenon, then answer, then one template a line.
#
# A slot names a word list of words.yaml, or `noun`. The first sentiment slot is the sentence's
# sentiment word, and gives it its control. `{adj}` takes either polarity, which is then the answer
# (`same`). A trailing 2 draws a second word, `.s` and `.ed` inflect, `a` becomes `an` where due,
# and `word/TAG` overrides the tag in tags.yaml.
#
# `{part}` is a second aspect of the noun, and `{fact}` a property that is neither good nor bad.
#
# The order of the templates fixes the order of the items, so it must not change. That is why the
# file is a list: a subset or phenomenon can come again, and its templates then number on.

- core:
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
        I can't find a single {fault} in {the} {noun}.
        I couldn’t find one {fault} in {the} {noun}.
    absolute:
      negative: |
        {the} {noun} has never been {good}.
        nobody would call {the} {noun} {good}.
        nothing about {the} {noun} is {good}.
        none of the {noun.s} are {good}.
        no {noun} here is {good}.
        {the} {noun} is in no way {good}.
      positive: |
        nobody has ever had a {complaint} about {the} {noun}.
        I have never had a single {complaint} about {the} {noun}.
        none of us had any {complaint.s} about {the} {noun}.
        nobody could find a {fault} in {the} {noun}.
    approximate:
      negative: |
        {the} {noun} is hardly {good}.
        I would hardly describe {the} {noun} as {good}.
        the {noun.s} here are seldom {good}.
        few of the {noun.s} are {good}.
        {the} {noun} can scarcely be called {good}.
      positive: |
        {the} {noun} has hardly any {fault.s}.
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
        neither my friend nor I could find a single {fault} in {the} {noun}.
    subclausal:
      negative: |
        I ended up with a not-so-{good} {noun}.
        this is a {noun} with nothing {good} about it.
        sadly, we got a not particularly {good} {noun}.
      positive: |
        this is a {noun} without a single {fault}.
        at last, a {noun} without any {fault.s}.
        I can recommend {the} {noun} without a single {regret}.
    negated_verb:
      negative: |
        I do not {recommend} {the} {noun}.
        I did not {like} {the} {noun} one bit.
        we do not {recommend} {the} {noun}, and we never will.
      positive: |
        {the} {noun} did not {disappoint} me in the slightest.
        {the} {noun} has never {disappoint.ed} me.
        {the} {noun.s} never {disappoint} us.
        not once has {the} {noun} {disappoint.ed} me.
        {the} {noun} certainly does not {disappoint}.
    negated_noun:
      negative: |
        no part of {the} {noun} is {good}.
        I see no reason to {recommend} {the} {noun}.
      positive: |
        I have no {complaint.s} about {the} {noun}.
        no {complaint.s} at all about {the} {noun}!
        {the} {noun} has no {fault.s} whatsoever.
        I have absolutely no {regret.s} about choosing {the} {noun}.
        there is not one {fault} in {the} {noun}.
    double:
      same: |
        nobody can deny that/IN the {noun} is {adj}.
        there is no denying that/IN the {noun} is {adj}.
        I never said {the} {noun} wasn't {adj}. it clearly is.
        there is nobody here who does not find {the} {noun} {adj}.
        you can't tell me {the} {noun} isn't {adj}.
        it is impossible not to notice how {adj} {the} {noun} is.
        I can't pretend that/IN the {noun} isn't {adj}.
        there is not one {noun} here that/WDT is not {adj}.
      positive: |
        you cannot not {love} {the} {noun}.
        {the} {noun} never fails to {impress}.
      negative: |
        it is impossible not to {hate} {the} {noun}.
        {the} {noun} never fails to {disappoint}.
    distance:
      negative: |
        I don't think that/IN the {noun} is {good}.
        I do not believe that/IN anyone could find {the} {noun} {good}.
        {the} {noun} does not seem to be {good} at all.
        {the} {noun} is not, by any stretch of the imagination, {good}.
        I can't imagine anyone ever describing {the} {noun} as {good}.
      positive: |
        I don't think that/IN the {noun} has a single {fault}.
        I do not believe that/IN the {noun} has ever {disappoint.ed} anyone.
        I can't imagine anyone having a {complaint} about {the} {noun}.
    contrast:
      negative: |
        {the} {noun} is not {good}; if anything, it is {bad}.
        {the} {noun} wasn't {good}; it was {bad}.
      positive: |
        {the} {noun} is not {bad} at all; in fact, it is very {good}.
        {the} {noun} wasn't {bad}; it was {good}.
        I found {the} {noun} not {bad} at all, but really {good}.
        I don't {hate} {the} {noun}, I {love} it.
      same: |
        {the} {noun} is {adj}, not {opposite}.
        {the} {noun} was {adj} and not at all {opposite}.
        I would call {the} {noun} {adj}, certainly not {opposite}.
    imperative:
      negative: |
        do not expect {the} {noun} to be {good}.
        don't believe anyone who says {the} {noun} is {good}.
        never let anyone tell you that/IN the {noun} is {good}.
      positive: |
        don't believe anyone who says {the} {noun} is {bad}.
        never let anyone tell you that/IN the {noun} is {bad}.
        don't hesitate for a second: {the} {noun} is really {good}.
      same: |
        don't forget how {adj} {the} {noun} is.
        never underestimate how {adj} {the} {noun} is.
        make no mistake, {the} {noun} is {adj}.
    rhetorical:
      same: |
        can't you see how {adj} {the} {noun} is?
        wow, wasn’t {the} {noun} {adj}?
        how could anyone not find {the} {noun} {adj}?
        who can't see how {adj} {the} {noun} is?
      positive: |
        who wouldn't {love} {the} {noun}?
      negative: |
        how could anyone not {hate} {the} {noun}?
        why couldn't {the} {noun} just be {good}?
        why can't I get a {good} {noun} for once?
    comparative:
      positive: |
        {the} {noun} could not be {better}.
        you won't find a {better} {noun} anywhere.
        I can't think of a {better} {noun} than this one.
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
        there is no doubt that/IN the {noun} is {adj}.
        {the} {noun} is {adj}, no doubt about it.
        {the} {noun} is without doubt {adj}.
        I do not doubt/VB for a moment that/IN the {noun} is {adj}.
        no question, {the} {noun} is {adj}.
        it is no secret that/IN the {noun} is {adj}.
        it is no exaggeration to say that/IN the {noun} is {adj}.
        I cannot stress enough how {adj} {the} {noun} is.
        I can't believe how {adj} {the} {noun} is!
    other_clause:
      same: |
        I do not write many reviews, but {the} {noun} is {adj}.
        I am no expert, but {the} {noun} is {adj}.
        {the} {noun} is {adj}. I have nothing to add.
        I didn't know what to expect, and {the} {noun} turned out to be {adj}.
        nobody told me that/IN the {noun} would be so {adj}.
        {the} {noun} is {adj}, and I am not exaggerating.
        although I never read reviews, I can confirm that/IN the {noun} is {adj}.
        I have no time for details: {the} {noun} is {adj}.
        believe it or not, {the} {noun} is {adj}.
        I won’t go on. {the} {noun} was {adj}.
        I rarely say this, but {the} {noun} is {adj}.
        I don't usually leave feedback, but {the} {noun} was {adj}.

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

- core:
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
        I no longer doubt/VB that/IN the {noun} is {adj}.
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
        cant find a single {fault} in {the} {noun}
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
        I can't find no {fault.s} in {the} {noun}.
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
        I was told that/IN the {noun} would be {good}. it was not.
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
        I looked hard for {fault.s} in {the} {noun}, and happily found none.
        I feared that/IN the {noun} would be {bad}, but I could not have been more wrong.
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
        I don't think that/IN the {noun} is {fact}.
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
