# What edition 2 changes in corpora.yaml and demo_corpora.yaml. A field here replaces the one there.
# `target_names` gives the name that prompts and questions use for each of the source's keys.

# A context explains each mark that at least one in a hundred of its pool's texts carry.
marks:
  "@user": "@user replaces an account's name"
  "{@": "{@name@} is the name of a well-known account"
  "{URL}": "{URL} replaces a link"
  "RT @": RT marks a retweet
  "#SemST": "#SemST replaces the hashtag by which a tweet was collected, and shows no stance"

datasets:
  ste-emotion:
    labels:
      anger: annoyance, anger or rage
      anticipation: interest in what is to come, or watchfulness
      disgust: dislike, distaste or loathing
      fear: worry, anxiety or terror
      joy: contentment, happiness or delight
      love: love or affection
      optimism: hope or confidence about the future
      pessimism: cynicism, or a lack of hope about the future
      sadness: low spirits, sorrow or grief
      surprise: being startled or amazed
      trust: acceptance, liking or admiration

  ste-topic:
    labels:
      arts_&_culture: art, books, theatre, history and heritage
      business_&_entrepreneurs: companies, markets, money and careers
      celebrity_&_pop_culture: famous people, their fans and popular trends
      diaries_&_daily_life: the writer's own day and everyday experiences
      family: parents, children and other relatives
      fashion_&_style: clothes, beauty and personal looks
      film_tv_&_video: films, television and online video
      fitness_&_health: exercise, illness, medicine and well-being
      food_&_dining: food, drink, cooking and restaurants
      gaming: video games and other games
      learning_&_educational: teaching, courses and material that instructs
      music: songs, musicians and concerts
      news_&_social_concern: current events, politics and social issues
      other_hobbies: pastimes that no other label covers
      relationships: romance and friendship
      science_&_technology: research, computing and devices
      sports: athletes, teams and matches
      travel_&_adventure: trips, places to visit and the outdoors
      youth_&_student_life: being young, and life at school or university

  # Each of these means one thing. The source's "ira", "kane", "milan" and "shawn" mean several.
  ste-sentiment:
    description: >-
      The entries are tweets, and the labels give the writer's sentiment toward a target: a
      well-known person, band, film series or product.
    targets: [kanye west, ps4, sharknado, tom brady]
    other_targets: [ant-man, ed sheeran, john cena]
    varied:
      filler_targets:
        [
          ant-man, caitlyn jenner, ed sheeran, floyd mayweather, foo fighters, frank ocean,
          hulk hogan, john cena, justin bieber, rahul gandhi, scott walker, seth rollins,
        ]
    target_names:
      ant-man: Ant-Man
      caitlyn jenner: Caitlyn Jenner
      ed sheeran: Ed Sheeran
      floyd mayweather: Floyd Mayweather
      foo fighters: Foo Fighters
      frank ocean: Frank Ocean
      hulk hogan: Hulk Hogan
      john cena: John Cena
      justin bieber: Justin Bieber
      kanye west: Kanye West
      ps4: PS4
      rahul gandhi: Rahul Gandhi
      scott walker: Scott Walker
      seth rollins: Seth Rollins
      sharknado: Sharknado
      tom brady: Tom Brady

  te-stance:
    description: >-
      The entries are tweets, and the labels give the writer's stance toward a target, which a
      tweet need not name. The target "climate concern" is the view that climate change is a real
      concern.
    varied:
      splits: [train, validation, test]
      filler_targets: [atheism, hillary]
    target_names:
      abortion: legal abortion
      climate: climate concern
      feminist: feminism
      hillary: Hillary Clinton

  demo-topics:
    labels:
      food: judges a dish, or the food in general
      service: judges the staff or the service
      price: judges what things cost
      ambience: judges the room, its furnishings or its mood
      drinks: judges a drink, or the choice of drinks
      location: judges where the restaurant is, or its surroundings
