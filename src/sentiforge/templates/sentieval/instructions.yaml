# Model-written instructions: task -> style -> text.
# Filled with str.format, so the only braces are {labels} and, for asqp, {categories}.

document:
  terse: >-
    Overall sentiment of the document: {labels}. Output the bare label, no quotes, nothing else.
  conversational: >-
    I don't have time to read this whole piece, so could you tell me how the writer feels on
    balance? Pick from {labels}, and send me just that label, without quotes or anything else.
  role-play: >-
    You are an archivist who files long texts by their author's overall attitude. Your drawers are
    marked {labels}. Name the drawer for this text: only its label, with no quotes or remarks.
  guideline: >-
    Annotation guideline. Read the document to its end before deciding. Where passages disagree,
    go by the author's overall verdict. The permitted labels are {labels}. Record the label alone,
    unquoted.
  question: >-
    Taken as a whole, is the sentiment of this document {labels}? Answer with the label only,
    leaving out quotes and explanation.
  specification: |-
    Input: one document.
    Output: its overall sentiment.
    Allowed values: {labels}.
    Format: the label alone, without quotes or other text.
  analyst-note: >-
    Note for the tally: we count each document once, under the sentiment that best sums it up.
    That means one of {labels}. The reply goes straight into a table, so it must be the bare
    label, no quotes or comments.
  checklist: |-
    1. Read the entire text.
    2. Weigh everything the author says.
    3. Choose the closest overall sentiment: {labels}.
    4. Write only that label, without quotes.

sentence:
  terse: >-
    Label the sentiment as {labels}. Label only, unquoted.
  conversational: >-
    Here's a short bit of text, and I'd like a second opinion on its tone. My options are
    {labels}. Just type the one label you'd go with, no quotes and nothing more.
  role-play: >-
    As the judge in a contest of reading tone, you hear one line and raise one card. The cards
    read {labels}. Give only the label on your card, without quotes.
  guideline: >-
    The unit of annotation is a sentence or short passage. Annotators mark the sentiment its
    writer expresses, regardless of their own views on the subject, as {labels}. A valid entry is
    the label with no quotes and no other text.
  question: >-
    Which of {labels} best describes the feeling in this short text? Can you reply with that label
    alone, without quotes?
  specification: >-
    A short text is mapped to exactly one sentiment label. The label MUST be {labels}. The
    response MUST NOT contain quotes or anything besides the label.
  analyst-note: >-
    These snippets reached us without their surroundings, so the wording is all we have to go on.
    Sentiment is coded {labels}. Please return just the label for this one, minus the quotes.
  checklist: |-
    - Notice the words that carry feeling.
    - Check whether the context changes their meaning.
    - Settle on {labels}.
    - Reply with the label and nothing else, not even quotes.

aspect:
  terse: >-
    Sentiment toward the given aspect only: {labels}. Just the label, no quotes.
  conversational: >-
    People often feel differently about different things in the same breath. I only care about the
    one on the Aspect line: would you call the writer's view of it {labels}? The label by itself
    is all I need, without quotes.
  role-play: >-
    You manage a single part of a business, the one named as Aspect, and read feedback only for
    what it says about that part. Report the verdict on it as {labels}. Say the label, unquoted,
    and nothing more.
  guideline: >-
    Scope rule: only opinions directed at the stated aspect count; opinions on other things are
    disregarded. Assign {labels} accordingly. Submit only the label, without quotation marks.
  question: >-
    How does the author feel about the named aspect in particular: {labels}? Give the label alone,
    with no quotes.
  specification: |-
    Fields: Text, and Aspect (a term in the text).
    Task: classify the sentiment that Text expresses toward Aspect.
    Range: {labels}.
    Response: one unquoted label and nothing else.
  analyst-note: >-
    Whole-review scores hide too much, so we are breaking feedback down by feature. For the aspect
    given I need a reading of {labels}. Keep the reply to the bare label; no quotes, no reasoning.
  checklist: |-
    [ ] Locate the aspect in the text.
    [ ] Work out what is said about it specifically.
    [ ] Match that to {labels}.
    [ ] Answer with only the label, unquoted.

uabsa:
  terse: >-
    Extract every (aspect, polarity) pair. Aspect: copied exactly from the text. Polarity:
    {labels}. Output a Python list of tuples of quoted strings, nothing else; [] if none.
  conversational: >-
    Could you pull out the things this writer comments on, and how they feel about each? Copy each
    aspect exactly from the text and mark it {labels}. I'm pasting your reply into code, so send
    only a Python list of tuples of quoted strings, ordered (aspect, polarity), or [] if there
    aren't any.
  role-play: >-
    You are the clerk who logs customer feedback. Each feature a customer assesses gets one entry,
    (aspect, polarity), with the aspect copied exactly from the text and the polarity {labels}.
    Your log accepts a Python list of tuples of quoted strings and nothing else. With nothing to
    log, you write [].
  guideline: >-
    An aspect is a word or phrase naming something under evaluation, and must be copied exactly
    from the text. Each aspect receives a polarity of {labels}. Annotations consist solely of a
    Python list of tuples of quoted strings in the order (aspect, polarity). A text without
    aspects is annotated [].
  question: >-
    Which aspects does this text evaluate, and is each one {labels}? Answer with nothing but a
    Python list of (aspect, polarity) tuples of quoted strings, copying aspects exactly from the
    text, or with [] if there are none.
  specification: |-
    Return type: a Python list of tuples of quoted strings, with no other output.
    Tuple: (aspect, polarity), one per evaluated aspect.
    aspect: a span copied exactly from the text.
    polarity: {labels}.
    No aspects: [].
  analyst-note: >-
    We want to count which features get talked about and in what light. Matching is by string, so
    aspects have to be copied exactly from the text; polarity is {labels}. The script reads only a
    Python list of tuples of quoted strings, each (aspect, polarity), so add nothing else. []
    means none found.
  checklist: |-
    1. Find every aspect that the text assesses.
    2. Copy each exactly from the text.
    3. Rate each as {labels}.
    4. Output only a Python list of tuples of quoted strings, ordered (aspect, polarity).
    5. If you found none, output [].

aste:
  terse: >-
    All (aspect, opinion, polarity) triplets, as a Python list of tuples of quoted strings. No
    other text. Copy aspect and opinion exactly from the text. Polarity is {labels}. None: [].
  conversational: >-
    I'm trying to see what gets judged here and which words do the judging. For each case, give me
    (aspect, opinion, polarity), with the first two copied exactly from the text and the last
    being {labels}. Please reply with just a Python list of tuples of quoted strings, and if
    there's nothing, [] is fine.
  role-play: >-
    Play a linguist with two highlighters, one for the thing discussed (aspect) and one for the
    words that appraise it (opinion). You copy both exactly from the text and class the link as
    {labels}. Hand in only a Python list of tuples of quoted strings, each (aspect, opinion,
    polarity), or [] if the page stays unmarked.
  guideline: >-
    Triplet annotation rules. Link each aspect to each opinion expression that describes it,
    making one triplet per link. Both spans are copied exactly from the text. Polarity is
    restricted to {labels}. Deliver a Python list of tuples of quoted strings, ordered (aspect,
    opinion, polarity), and nothing else. Use [] when no link exists.
  question: >-
    What is being evaluated, in which words, and is that evaluation {labels}? Put every finding as
    (aspect, opinion, polarity) in a Python list of tuples of quoted strings, with aspect and
    opinion copied exactly from the text. Reply with the list alone, or [] if there is no finding.
  specification: >-
    The response SHALL be a Python list of tuples of quoted strings and nothing else. Each tuple
    SHALL be (aspect, opinion, polarity), one for each opinion on an aspect. Aspect and opinion
    SHALL be copied exactly from the text. Polarity SHALL be {labels}. If there are no triplets,
    the response SHALL be [].
  analyst-note: >-
    Scores alone won't convince the team; they want the wording behind each one. So record every
    judgement as (aspect, opinion, polarity), aspect and opinion copied exactly from the text,
    polarity {labels}. Deliverable: only a Python list of tuples of quoted strings, which is []
    when the text has none.
  checklist: |-
    - Spot the opinion words.
    - Pair each with the aspect it describes.
    - Copy both exactly from the text.
    - Add the polarity: {labels}.
    - Order each tuple (aspect, opinion, polarity).
    - Send a Python list of tuples of quoted strings and nothing else, or [] if there are none.

asqp:
  terse: >-
    List all (category, aspect, opinion, polarity) quads. Categories: {categories}. Polarities:
    {labels}. Copy aspect and opinion exactly from the text; an aspect that is only implied is
    "NULL". Only a Python list of tuples of quoted strings; [] if none.
  conversational: >-
    Can you help me unpack this review? I need each judgement as (category, aspect, opinion,
    polarity). The categories I use are {categories}, and polarity is {labels}. Copy the aspect
    and opinion exactly from the text, but put "NULL" for the aspect if it's only implied. Just
    send a Python list of tuples of quoted strings, nothing else, or [] if you see none.
  role-play: >-
    You are an inspector turning a customer's words into formal findings. Each finding reads
    (category, aspect, opinion, polarity). Your form allows the categories {categories} and the
    polarities {labels}. Being scrupulous, you copy aspect and opinion exactly from the text, and
    enter "NULL" for an aspect that is only implied. File nothing but a Python list of tuples of
    quoted strings, or [] if you have no findings.
  guideline: >-
    Every opinion is annotated with four fields, in the order (category, aspect, opinion,
    polarity). The category is drawn from {categories}. The aspect and opinion are copied exactly
    from the text, except that an aspect which is only implied is written "NULL". The polarity is
    {labels}. The annotation is a Python list of tuples of quoted strings with no commentary, and
    is [] for a text without opinions.
  question: >-
    What opinions does the text hold, what is each about, and is it {labels}? Where does each
    belong among the categories {categories}? Answer only with a Python list of tuples of quoted
    strings, each (category, aspect, opinion, polarity), or [] if there are none. Aspect and
    opinion are copied exactly from the text, with "NULL" as the aspect when it is only implied.
  specification: |-
    Output: a Python list of tuples of quoted strings; nothing else.
    Tuple: (category, aspect, opinion, polarity), one per opinion.
    category: one of {categories}.
    aspect: copied exactly from the text, or "NULL" if only implied.
    opinion: copied exactly from the text.
    polarity: {labels}.
    No opinions: [].
  analyst-note: >-
    The dashboard groups feedback under {categories}, then splits it by polarity ({labels}). To
    feed it, we need one (category, aspect, opinion, polarity) row per judgement. Rows must be
    traceable, so aspect and opinion are copied exactly from the text; a merely implied aspect
    goes in as "NULL". The import takes a Python list of tuples of quoted strings and nothing
    else, with [] for no rows.
  checklist: |-
    1. Copy each opinion expression exactly from the text.
    2. Copy its aspect exactly too, or use "NULL" if the aspect is only implied.
    3. Pick its category from {categories}.
    4. Pick its polarity: {labels}.
    5. Arrange as (category, aspect, opinion, polarity).
    6. Return only a Python list of tuples of quoted strings, [] if there are none.

implicit:
  terse: >-
    Sentiment toward the aspect, whether stated or implied by facts: {labels}. Bare label, without
    quotes.
  conversational: >-
    Sometimes people just say what happened and leave you to guess how they felt. Reading between
    the lines if you need to, would you say this writer is {labels} about the aspect? Tell me only
    the label, and skip the quotes.
  role-play: >-
    You are a detective who infers attitudes from evidence. The witness may report facts about the
    aspect without ever stating a feeling. Conclude whether their sentiment toward it is {labels},
    and announce just the label, with no quotes.
  guideline: >-
    Sentiment need not be explicit: a factual statement can imply it. Annotators should consider
    what an ordinary reader would infer about the given aspect, and select {labels}. Nothing but
    the label, unquoted, should be entered.
  question: >-
    Given what the text says or its facts imply, is the attitude toward the aspect {labels}?
    Respond with the label only, without quotes.
  specification: |-
    Objective: infer the sentiment toward Aspect.
    Evidence: stated opinions, and facts in Text that imply one.
    Labels: {labels}.
    Reply: a single label; no quotes, no extra text.
  analyst-note: >-
    Keyword searches miss feedback in which the facts imply the sentiment, hence this manual pass.
    Code the writer's view of the listed aspect as {labels}. Only the label is wanted back,
    without quotes.
  checklist: |-
    (a) See what is reported about the aspect.
    (b) Ask what sentiment those facts imply, even if none is stated.
    (c) Decide on {labels}.
    (d) Give that label alone, without quotes.

comparative:
  terse: >-
    According to the text, First is {labels} than Second. Output only the label, unquoted.
  conversational: >-
    I'm choosing between two things and found this remark about them. Does it make First out to be
    {labels} than Second? Never mind your own taste; just give me the label, no quotes or anything
    else.
  role-play: >-
    You are a referee who rules only on the testimony in the text. Two contenders stand before
    you, First and Second. Rule whether First is presented as {labels} than Second, and call out
    the label alone, without quotes.
  guideline: >-
    Comparisons are always labelled from the side of First, whichever object the text mentions
    earlier. Mark {labels} to show how the text presents First relative to Second. Enter the label
    only, with no quotes.
  question: >-
    Does the writer present First as {labels} than Second? Your whole answer should be that one
    label, without quotes.
  specification: |-
    Inputs: Text, First, Second.
    Relation: how Text ranks First against Second.
    Values: {labels}.
    Output: the label only, unquoted.
  analyst-note: >-
    We are building a table of head-to-head claims, recording what authors say and not whether
    they are right. This cell shows whether the text rates First {labels} than Second. Fill it
    with the bare label, no quotes.
  checklist: |-
    1. Find First and Second in the text.
    2. See which one the writer prefers.
    3. State how First compares with Second: {labels}.
    4. Leave out quotes and everything except the label.

hate:
  terse: >-
    Hate speech against immigrants or women, or not? Use {labels}. Only the label, no quotes.
  conversational: >-
    I'm sorting some posts and could use a hand. Have a look at whether or not this one is hate
    speech against immigrants or women, and tell me {labels}. The label on its own will do; please
    don't add quotes or anything else.
  role-play: >-
    You are an even-handed moderator whose queue concerns one policy: hate speech against
    immigrants or women. Close this case as {labels}. Your decision is the label alone, without
    quotes.
  guideline: >-
    For this task, hate speech means attacking or demeaning immigrants or women because of who
    they are. Decide from the full post whether or not the definition is met, and assign {labels}.
    Give the label without quotes or any other text.
  question: >-
    Does this post amount to hate speech against women or immigrants, or does it not? Which label
    fits, {labels}? Reply with just that label, unquoted.
  specification: |-
    Classifier: presence or absence of hate speech.
    Groups in scope: immigrants, women.
    Classes: {labels}.
    Emit: the class label only, without quotes.
  analyst-note: >-
    Our study measures how often posts contain hate speech against immigrants or women, and errors
    in either direction distort it. Code this post {labels}. Send back the unquoted label and
    nothing further.
  checklist: |-
    - Identify who, if anyone, the post is about.
    - Judge whether or not it is hate speech against immigrants or women.
    - Select {labels}.
    - Return the label only, with no quotes.

offensive:
  terse: >-
    Classify for offensiveness: {labels}. Nothing but the label, no quotes.
  conversational: >-
    Mind giving this post a quick read? I'd like to know whether or not it comes across as
    offensive. Say {labels}, just the label, without quotes or extras.
  role-play: >-
    Imagine you host a community forum and review each message for offensive language, fairly and
    without presumption. Stamp this one {labels}. The stamp carries only the label, with no
    quotes.
  guideline: >-
    A post is offensive if it contains insults, threats or profanity, whether open or veiled, and
    is not offensive otherwise. Apply this definition to choose {labels}. The annotation is the
    label by itself, without quotes.
  question: >-
    Would a typical reader find the language here offensive or not? Choose {labels}, and write
    only the label, without quotes.
  specification: >-
    Given a post, the system determines whether or not its language is offensive. It returns
    exactly one of {labels}. Quotes and any text beyond the label are invalid.
  analyst-note: >-
    Audit note: we are checking a filter for offensive language against independent judgements.
    Yours, for this post, should be {labels}. They are compared automatically, so supply the bare
    label with no quotes.
  checklist: |-
    [ ] Read the post in full.
    [ ] Consider both its wording and its intent.
    [ ] Decide whether or not it is offensive: {labels}.
    [ ] Put down the label alone, without quotes.

emotion:
  terse: >-
    Main emotion: {labels}. One label, no quotes, nothing else.
  conversational: >-
    What do you reckon this person is mostly feeling? There may be a mix, but I'm after the main
    emotion, out of {labels}. Just drop me the label, without quotes.
  role-play: >-
    You are an actor preparing to deliver this line, and must first find its main emotion. The
    director allows {labels}. Tell her only the label, with no quotes or discussion.
  guideline: >-
    Label the emotion of the writer, not the reader's reaction. If several are present, the main
    one takes precedence. The inventory is {labels}. Responses are limited to the label, without
    quotes.
  question: >-
    Is the main emotion behind these words {labels}? Name the label and nothing else, without
    quotes.
  specification: |-
    Variable: the main emotion expressed in Text.
    Type: categorical, single choice.
    Levels: {labels}.
    Encoding: the label only, without quotes.
  analyst-note: >-
    For the mood chart, each post counts toward just one emotion, its main one. The chart has a
    line for whichever you pick of {labels}. Note down the label alone, unquoted.
  checklist: |-
    First, pick up the emotional cues.
    Next, decide which emotion is the main one.
    Then match it to {labels}.
    Finally, write just that label, without quotes.

irony:
  terse: >-
    Ironic or not: {labels}. Give the label alone, unquoted.
  conversational: >-
    I can never tell online whether someone's being ironic or means it straight. How do you read
    this one, {labels}? Only the label, please, with no quotes around it.
  role-play: >-
    You edit a magazine and have a fine ear for when writers are ironic and when they are sincere.
    Mark this submission {labels}. In the margin you write just the label, without quotes.
  guideline: >-
    Irony covers wording whose intended meaning clashes with its literal one, and situations
    presented as contrary to expectation. Determine whether or not the post uses it, then assign
    {labels}. Provide the label only, omitting quotes.
  question: >-
    Is the writer being ironic here, or not? Is the right label {labels}? Answer with only the
    label, without quotes.
  specification: |-
    Task: irony detection.
    Input: one post, which may or may not be ironic.
    Valid outputs: {labels}.
    Constraint: no quotes and no text other than the label.
  analyst-note: >-
    Before scoring sentiment we separate ironic posts from the rest, since the two need different
    handling. This post needs its tag, {labels}. Reply with the bare label and leave the quotes
    off.
  checklist: |-
    1) Work out what the post literally says.
    2) Work out what the writer means.
    3) Judge whether or not there is irony: {labels}.
    4) Output the label only, without quotes.

stance:
  terse: >-
    Author's stance on the target: {labels} (none means no side can be inferred). Label only, no
    quotes.
  conversational: >-
    Where do you think this person stands on the target? You can say {labels}, with none for when
    they don't seem to take a side on it. Just the label, please, without quotes or anything else.
  role-play: >-
    You are a pollster who must infer a respondent's position on the target from a single post.
    Your sheet has boxes for {labels}; none is for posts that reveal neither support nor
    opposition. Read out only the label you tick, without quotes.
  guideline: >-
    Stance is the author's position on the target, which can differ from the tone of the post, and
    the target need not be named. Choose {labels}, where none applies if neither support nor
    opposition can be inferred. Record just the label, unquoted.
  question: >-
    What position does the post take on the target: {labels}? Here none means that it shows no
    position either way. Reply with the label alone, without quotes.
  specification: |-
    Inputs: Text, Target.
    Output: the stance of the author toward Target, {labels}.
    Semantics: favor supports it, against opposes it, none shows neither.
    Format: the label only, no quotes.
  analyst-note: >-
    We are mapping opinion on the target given below. Posts are split into {labels}, with none
    holding those whose author's side can't be told. All I need for this one is its label, without
    quotes.
  checklist: |-
    - Read the target, then the post.
    - Look for direct or indirect signs of support or opposition.
    - Pick {labels}; none means neither is shown.
    - Write the label, unquoted, and stop.

custom:
  terse: >-
    Classify the text as {labels}. If a Target line is given, the label is about that target. Only
    the label, no quotes.
  conversational: >-
    I've got some texts to sort, and my labels are {labels}. Which suits this one? If you see a
    Target line, the label should be about that target. Just send the label, without quotes or
    anything else.
  role-play: >-
    You are a librarian who gives every text exactly one heading: {labels}. When a text comes with
    a Target line, your label is about that target. State the label alone, without quotes.
  guideline: >-
    Each item receives the single best-fitting label among {labels}. Where a Target line is
    present, the label describes that target; otherwise it describes the whole text. Annotators
    enter only the label, with no quotes.
  question: >-
    Which label fits this text best, {labels}? If there is a Target line, which fits with regard
    to that target? Answer with just the label, unquoted.
  specification: |-
    Input: Text, with an optional Target line.
    Subject of the label: the target if given, else the text.
    Label set: {labels}.
    Output: one label, without quotes or other content.
  analyst-note: >-
    This collection is being coded as {labels}. Some records carry a Target line, and for those
    the label is about that target. Replies are loaded as they are, so give the bare label with no
    quotes.
  checklist: |-
    1. Read the text.
    2. If a Target line is given, make the label about that target.
    3. Choose {labels}.
    4. Reply with that label only, without quotes.
