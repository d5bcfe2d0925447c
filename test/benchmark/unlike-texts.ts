// Texts that no learner of work orders or injuries should code. The rule was chosen on others, so do not tune on these.

const EVERYDAY = [
  "Remember to sign the card for the retiring accountant",
  "Tickets for the concert go on sale tomorrow",
  "The canteen will offer a vegetarian menu",
  "Can you forward me the slides?",
  "Interest rates are expected to fall in spring",
  "My daughter starts school in August",
  "Add two eggs and stir until smooth",
  "Submit your travel expenses by the end of the month",
  "Nice weather for a picnic",
  "The library is closed on Sundays",
  "We won the quiz night",
  "Good morning everyone",
  "Pick up the dry cleaning",
  "The election results were announced at midnight",
  "I have no idea where my keys are",
  "Welcome aboard, and enjoy your stay",
  "Update the company logo on the website",
  "Cats sleep for most of the day",
  "Invite the neighbours to dinner",
  "A novel about love and war",
  "Salaries are paid on the last Wednesday",
  "Learn to play the violin",
  "Is anybody driving to town tonight?",
  "Merry Christmas and a happy new year",
  "The museum has a fine collection of paintings",
];

const FOREIGN = [
  "Wir treffen uns nach der Mittagspause",
  "Merci de confirmer votre présence",
  "Kantinen er stengt på fredag",
  "La factura llega la semana que viene",
  "Domani andiamo al mare",
  "Dziękuję za szybką odpowiedź",
  "Hyvää huomenta kaikille",
  "Obrigado pela ajuda de ontem",
  "Завтра будет собрание",
  "会議は三時からです",
];

const GIBBERISH = [
  "hjkl hjkl",
  "wxyz",
  "qpwoei rutyal",
  "mmmm nnnn",
  "!!!",
  "zxcv b nmqw",
  "lkjh gfds poiu",
  "ab cd ef",
];
const NUMBERS = ["7", "42", "3", "987654", "15.5", "2019-11-30", "4 8 15 16", "50%", "08:15", "100"];

export const UNLIKE = {
  "Everyday sentences": { floor: 0.9, texts: EVERYDAY },
  "Other languages, gibberish and numbers": { floor: 0.95, texts: [...FOREIGN, ...GIBBERISH, ...NUMBERS] },
};
