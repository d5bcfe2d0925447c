/*
 * CDF's ids are built from a few words: `kilogm-per-m3` is kilo, gm, per, m and a power. These are the words, and the
 * ids of the quantities that maintenance texts state. The sizes come from js-quantities.
 */

/** A temperature scale's symbols and names, after each way to type a degree. */
function degrees(letter: string, ...names: string[]): string {
  const marks = ["°", "*", "'", "deg", "deg ", "degs ", "degree ", "degrees ", "grader ", "gr "];
  const marked = (ends: string[]): string[] => marks.flatMap((mark) => ends.map((end) => mark + end));
  return `${marked([letter, `(${letter})`]).join(", ")} | ${[...names, ...marked(names)].join(", ")}`;
}

/** The library's name for the unit, its symbols, and after a bar its names, which may take a plural s. */
export const WORDS: Record<string, string> = {
  m: "m, m | meter, metre, mtr",
  in: 'in, in, " | inch, inches, tomme, tommer',
  ft: "ft, ft, ' | foot, feet, fot",
  yd: "yd, yd | yard",
  mi: "mi, mi | mile",
  gm: "g, g | gram",
  lb: "lb, lb, lbs, lbm, # | pound",
  oz: "oz, oz | ounce",
  tonne: "tonne, t | tonne, tonn, metric ton",
  sec: "s, s, sec, secs, sek | second, sekund, sekunder",
  min: "min, min, mins | minute, minutt, minutter",
  hr: "h, h, hr, hrs | hour, timer",
  day: "d, d | day, dag, dager, døgn",
  wk: "wk, wk, wks | week, uke, uker",
  mo: "0.083333333333333 yr, mo | month, måned, måneder",
  yr: "yr, yr, yrs | year, år",
  l: "l, L, l, ltr | liter, litre",
  gal: "gal, gal, gals | gallon",
  gal_us: "gal, gal, gals, US gal | gallon, US gallon",
  gal_uk: "galimp, UK gal, imp gal | UK gallon, imperial gallon",
  bbl_us: "bbl, bbl, bbls | barrel",
  n: "N, N | newton",
  lb_f: "lbf, lbf, lb, lbs | pound, pound force",
  gm_f: "g*gee, gf, g",
  pa: "Pa, Pa | pascal",
  bar: "bar, bar | bar",
  psi: "lbf/in^2, psi",
  atm: "atm, atm | atmosphere",
  torr: "torr, Torr | torr",
  m_hg: "1000 mmHg, mHg, m Hg",
  in_hg: 'inHg, inHg, in Hg, "Hg, " Hg',
  m_h2o: "1000 kg*gee/m^2, mH2O, m H2O, mWC, mVS",
  in_h2o: 'inH2O, inH2O, in H2O, inWC, in WC, "H2O, " H2O, "WC, " WC',
  k: `degK, K, ${degrees("K", "kelvin")}`,
  deg_c: `degC, °C, C, oC, ${degrees("C", "celsius", "celcius", "centigrade")}`,
  deg_f: `degF, °F, F, ${degrees("F", "fahrenheit", "farenheit")}`,
  deg_r: "degR, °R, degR, deg R | rankine",
  j: "J, J | joule",
  cal: "cal, cal | calorie",
  btu_it: "BTU, Btu",
  w: "W, W | watt",
  hp: "hp, hp, bhp | horsepower",
  v: "V, V, VAC, VDC, Vac, Vdc, Vrms, Vpp | volt",
  a: "A, A | amp, ampere",
  ohm: "ohm, Ω, ohm | ohm",
  hz: "Hz, Hz | hertz",
  deg: "deg, °, deg | degree, grader",
  rad: "rad, rad | radian",
  rev: "rotation, rev, r | revolution",
  poise: "poise, P | poise",
  st: "stokes, St | stokes",
  fraction: "1, fraction",
  percent: "0.01, %, pct | percent, per cent, prosent",
  ppth: "0.001, ‰",
  ppm: "1e-6, ppm",
  ppb: "1e-9, ppb",
};

export const PREFIXES: Record<string, string> = {
  ...{ nano: "n", micro: "μ", milli: "m", centi: "c", deci: "d" },
  ...{ hecto: "h", kilo: "k", mega: "M", giga: "G", tera: "T" },
};

/** Spellings that do not follow from an id's words. The first is the symbol. */
export const SPECIAL_NAMES: Record<string, string> = {
  "length:milliin": "mil, mils, thou",
  "length:microm": "μm, micron, microns",
  "length:centim": "cm, cms",
  "mass:kilogm": "kg, kgs, kilo, kilos",
  "time:hr": "h, t",
  "time:min": "min, m",
  "pressure:bar": "bar, bard",
  "pressure:psi": "psi, psid, p.s.i, lb/in2, lbs/in2, lbf/in2, pounds per square inch",
  "pressure:kilolb_f-per-in2": "ksi, kpsi",
  "angular_velocity:rev-per-min": "rpm, o/min, 1/min, min-1, min⁻¹",
  "velocity:kilom-per-hr": "km/h, kph, km/t",
  "velocity:mi-per-hr": "mph",
  "velocity:in-per-sec": "in/s, ips",
  "volume:centim3": "cm³, cc",
  "volume_flow_rate:m3-per-hr": "m³/h, m3/t",
  "volume_flow_rate:l-per-min": "L/min, lpm",
  "volume_flow_rate:ft3-per-min": "ft³/min, cfm",
  "volume_flow_rate:gal_us-per-min": "gpm, usgpm",
  "volume_flow_rate:bbl_us-per-day": "bbl/d, bpd",
  "torque:lb_f-ft": "lbf ft, ft lbf, ft lb, ft lbs, ft/lb, ft/lbs, ftlb, ftlbs, foot pounds",
  "resistance:megaohm": "MΩ, megohm, megohms",
  "velocity:milliin-per-yr": "mpy",
  "torque:lb_f-in": "lbf in, in lbf, in lb, in lbs, inch pounds",
};

/** Spellings whose size depends on the trade or the country, whatever a catalogue says, with the quantities concerned. */
export const AMBIGUOUS: [quantity: RegExp, spelling: RegExp][] = [
  // M is a thousand in oil and gas, and a million in SI.
  [/./, /^m(?:cf[dhm]?|cm|ft3|bbls?|btu|lb[fs]?|gal)(?:[/{]\S+)?$/i],
  [/^volume/, /^M[Mm]3(?:\/\S+)?$/],
  // CDF lists it as mega.
  [/./, /^mVA\S*$/],
  // Gas at reference conditions is not its volume in the pipe.
  [/^volume/, /^[sn]m3(?:\/\S+)?$/i],
  // American or imperial.
  [/^(?:mass|force)/, /^tons?(?:\/\S+)?$/i],
  [/^density/, /^(?:ppg|\S+\/gal(?:lons?)?(?:\{US\})?)$/i],
  // A gradian, or a degree in German and Norwegian.
  [/^angle/, /^grad$/i],
];

/** By quantity. Those after a bar are read in texts, but are not known to be ids in CDF. */
export const IDS: Record<string, string> = {
  length: "microm millim centim decim m kilom milliin in ft yd mi | nanom",
  area: "millim2 centim2 decim2 m2 in2 ft2 yd2 | kilom2",
  volume:
    "microl millil decil l kilol megal microm3 millim3 centim3 decim3 m3 in3 ft3 yd3 gal_uk bbl_us | centil gal_us",
  mass: "milligm centigm gm kilogm tonne kilotonne oz lb",
  time: "microsec millisec sec min hr day wk mo yr",
  temperature: "deg_c deg_f deg_r k",
  pressure:
    "micropa millipa pa hectopa kilopa megapa gigapa millibar bar kilobar megabar psi atm barg psig kilopag millim_h2o " +
    "n-per-m2 n-per-centim2 n-per-millim2 kilogm_f-per-centim2 lb_f-per-ft2 kilolb_f-per-in2 | torr millim_hg in_hg m_h2o in_h2o",
  pressure_gradient: "pa-per-m kilopa-per-m bar-per-m psi-per-ft psi-per-m",
  force: "centin n kilon lb_f kilolb_f | megan",
  torque: "n-m lb_f-ft lb_f-in | kilon-m",
  velocity:
    "millim-per-sec m-per-sec kilom-per-sec millim-per-hr m-per-hr kilom-per-hr in-per-sec ft-per-sec ft-per-hr mi-per-hr " +
    "| m-per-min ft-per-min millim-per-yr milliin-per-yr",
  acceleration: "m-per-sec2 ft-per-sec2",
  angle: "deg rad millirad rev",
  angular_velocity: "rev-per-sec rev-per-min rev-per-hr | rad-per-sec",
  frequency: "hz hectohz kilohz | megahz",
  volume_flow_rate:
    "millil-per-sec l-per-sec l-per-min l-per-hr l-per-day m3-per-sec m3-per-min m3-per-hr m3-per-day ft3-per-sec ft3-per-min " +
    "ft3-per-hr ft3-per-day gal_uk-per-min gal_uk-per-hr bbl_us-per-day | millil-per-min gal_us-per-min gal_us-per-hr",
  mass_flow_rate:
    "gm-per-sec gm-per-min kilogm-per-sec kilogm-per-min kilogm-per-hr kilogm-per-day tonne-per-hr tonne-per-day " +
    "lb-per-sec lb-per-min lb-per-hr",
  density: "milligm-per-m3 gm-per-m3 kilogm-per-m3 gm-per-centim3 kilogm-per-l milligm-per-l lb-per-ft3 lb-per-in3",
  dynamic_viscosity: "pa-sec millipa-sec poise centipoise",
  kinematic_viscosity: "st centist | millim2-per-sec",
  energy: "microj millij j kiloj megaj gigaj teraj w-hr kilow-hr megaw-hr gigaw-hr kilocal btu_it",
  power: "milliw w kilow megaw gigaw teraw hp v-a kilov-a megav-a btu_it-per-hr",
  electric_current: "millia a kiloa megaa | microa",
  electric_potential: "microv milliv v kilov megav",
  resistance: "milliohm ohm kiloohm | microohm megaohm gigaohm",
  dimensionless_ratio: "fraction percent ppth ppm ppb",
};
