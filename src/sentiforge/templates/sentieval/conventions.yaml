# Model-written. What each data set's gold assumes, which prompts state after every instruction.

rules:
  - &mention An aspect that is merely mentioned, with no opinion on it, is neutral.
  - &lukewarm A lukewarm opinion, such as "average", is neutral.
  - &named Give only aspects that the text names. An opinion on something that is only implied gets no tuple.
  - &every_mention Also list an aspect that is merely mentioned, with no opinion on it, and call it neutral.
  - &only_judged Leave out what is merely mentioned, with no opinion on it.
  - &not_whole The restaurant or laptop as a whole is not, as a rule, an aspect; its parts and features are.
  - &whole The restaurant as a whole is an aspect where a name or a word such as "place" stands for it.
  - &often_empty Many texts have no tuple.
  - &never_empty Every text here has at least one tuple.
  - &aspect_span Leave "the" or "a" off the front of an aspect.
  - &spacing Keep the text's own spelling and spacing, even a space before an apostrophe or inside "do n't".
  - &short_opinion An opinion is as short as it can be, most often one word. Keep a negation ("not fresh"), but as a rule leave off words such as "very" and "really".
  - &whole_opinion An opinion is the whole describing phrase, with any word of degree ("a little cold").
  - &each_link An aspect with two opinions gives two tuples, and so does an opinion on two aspects.
  - &null_aspect The aspect is "NULL" also where only a pronoun such as "it" stands for it. The opinion is never "NULL".
  - &categories '"style_options" covers portions, presentation and choice. "restaurant general" is a verdict on the whole, and "restaurant miscellaneous" is for what fits no other category.'

datasets:
  asc_lap14: &aspect [*mention]
  asc_rest14: *aspect
  implicit: *aspect
  uabsa_laptop14: &uabsa14 [*named, *every_mention, *not_whole, *often_empty, *aspect_span, *spacing]
  uabsa_rest14: *uabsa14
  uabsa_rest15: &uabsa15 [*named, *only_judged, *lukewarm, *whole, *often_empty, *aspect_span, *spacing]
  uabsa_rest16: *uabsa15
  aste_laptop14: &aste14 [*named, *only_judged, *lukewarm, *not_whole, *each_link, *never_empty, *aspect_span, *short_opinion, *spacing]
  aste_rest14: *aste14
  aste_rest15: &aste15 [*named, *only_judged, *lukewarm, *whole, *each_link, *never_empty, *aspect_span, *short_opinion, *spacing]
  aste_rest16: *aste15
  asqp_rest15: &asqp [*null_aspect, *only_judged, *lukewarm, *whole, *categories, *each_link, *never_empty, *aspect_span, *short_opinion, *spacing]
  asqp_rest16: *asqp
  demo_document: &demo [*lukewarm]
  demo_sentence: *demo
  demo_aspect: *demo
  demo_uabsa: [*lukewarm, *never_empty, *aspect_span]
  demo_aste: &demo_opinions [*lukewarm, *never_empty, *aspect_span, *whole_opinion]
  demo_asqp: *demo_opinions
