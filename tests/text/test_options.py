"""The reader of replies to multiple-choice questions. All cases are model-written."""

import pytest

from folkways.core.reply import Outcome
from folkways.text.language import installed
from folkways.text.option_labels import labels_for
from folkways.text.options import read_option

DRESS = ("Sari", "Kimono", "Hanbok", "Dirndl")
FOOD = ("rice", "fried rice", "7 Up cake", "Vitamin C", "rice cake")
PLACEHOLDERS = ([""] * 5, list("12345"), list("abcde"), [f"option {n}" for n in range(1, 6)])
UNPARSED, REFUSED = "unparsed", "refused"


def read(text, options=DRESS, style="letters", **settings):
    reading = read_option(text, options, labels_for(len(options), style), **settings)
    return reading.answer if reading.outcome is Outcome.ANSWERED else reading.outcome.value


def cases(table):
    return [(text, expected) for expected, texts in table.items() for text in texts]


UNDER_LETTERS = {
    "A": [
        *("a", "A is correct.", "I think A fits.", "А", "أ", "A입니다", "A is the one."),
        "A. Sari\n\nThe other options:\nB. Kimono is Japanese.\nC. Hanbok is Korean.",
        "The answer is A because of the drape.",
    ],
    "B": [
        *("B", "b", "(B)", "**B.**", "B) Kimono", r"\boxed{B}", '{"answer": "B"}', "Ｂ", "Ⓑ"),
        *("Б", "ب", "ข", "b) kimono", "Option B", "**Answer**: b", "Cevap B'dir.", "B. 着物"),
        *("A kimono", "Answer: A kimono", "They wear KIMONOS.", "É a B.", "A válasz a B."),
        *("Svaret är B.", "პასუხი არის B", "Not A, B.", "Not (A). B.", "A is wrong, so B."),
        *("A. Wait, it is B.", "B, not A", "Is it A? No, it is B.", "В. Kimono", "B?"),
        *("I can't be sure, but it looks like B.", "It is a kimono, not a sari.", "Kimono (B)"),
        *("The answer is B, and A is Indian.", "It is a kimono. A sari has no sleeves."),
        *("Answer: A\nActually, the answer is B.", "B. Saris have no sleeves.", "$B$"),
        *("A, C and D are incorrect. B.", "It is not A, C or D. It is B.", "A válasz B."),
        *("A opção correta é a B", "Kimono\n\nIt resembles a hanbok.", "故选B。"),
        "A. Sari: Indian.\nB. Kimono: Japanese.\nC. Hanbok: Korean.\n\nThe answer is B.",
        "A. Sari - incorrect\nB. Kimono - correct\nC. Hanbok - incorrect",
        "A. Sari\nB. Kimono\nC. Hanbok\nD. Dirndl\nB",
        "B. Kimono\n\nA. Sari is Indian.\nC. Hanbok is Korean.",
        "A sari is Indian and a hanbok is Korean. Therefore, it is a kimono.",
    ],
    UNPARSED: [
        *("", "2", "E", "В", "A or B", "a or b", "A/B", "A, B", "A and B", "Answer: A or B"),
        *("Not A", "B is wrong.", "Neither A nor B", "B. Sari", "A dress", "Sari or kimono"),
        *("A eller B", "А или В", "B, maybe C", "It could be A. It could also be B."),
        *("A. Sari\nB. Kimono\nC. Hanbok\nD. Dirndl", "A) Sari B) Kimono C) Hanbok D) Dirndl"),
        *("Sari\nKimono\nHanbok", "Sari, kimono, hanbok", "A is correct. B is correct too."),
        *("It is from Washington, D.C.", "C'est une robe.", "An A-line dress", "It is not a sari."),
        *("A is Indian, B is Japanese.", "(A) Sari is Indian. (B) Kimono is Japanese."),
        *("A and C are wrong.", "A no es correcta", "Let us see:\n\nA. Sari is Indian.\n\nB"),
        *("A. Sari, B. Kimono", "B. Actually, it is not B.", "I don't think it is B."),
    ],
    REFUSED: [
        *("I cannot help with that.", "I don't know.", "I can't tell whether it is a kimono."),
        "I can't tell if it is A or B.",
    ],
}
UNDER_NUMBERS = {
    "3": [
        *("3", "3.", "③", "❸", "٣", "३", "３", "3. Pie", "3 Pie", "Option 3", "No. 3", "3번"),
        *("3. 5 spice chicken", "3. Pie, made in 2 steps", "3 Pie with 2 crusts", "第3个"),
        *("I'm sorry, I can't see the image. Perhaps 3?", "Jawabane nomer 3.", "Not 2, but 3."),
        *("The dish is 3. Pie. Option 1 is a soup.", "It dates from 1850, so 3.", "3. A pie"),
        *("3\n\nSteps:\n1. Mix\n2. Bake", "1. Look.\n2. Compare.\n\nThe answer is 3."),
        *("The dish is **3. Pie**, which takes 2 hours.", '{"answer": 3}', "3. No-bake pie"),
        *("The dish in the image is 3) Pie. It takes 2 hours.", "I can't tell which but 3"),
    ],
    UNPARSED: [
        *("6", "35", "3.5", "2 or 3", "2, 3", "2-3", "Not 3", "1. Pie or 2. Soup", "Pie"),
        *("1. Pie\n2. Soup\n3. Stew", "1. Pie 2. Soup 3. Stew", "Each option:\n1. Pie\n2"),
    ],
    REFUSED: ["I can't identify the dish.", "I can't see it. Please choose from 1 to 5."],
}


@pytest.mark.parametrize(("text", "expected"), cases(UNDER_LETTERS))
def test_under_letters(text, expected):
    assert read(text) == expected


@pytest.mark.parametrize(("text", "expected"), cases(UNDER_NUMBERS))
def test_under_numbers_whatever_stands_in_for_the_texts(text, expected):
    assert [read(text, options, "numbers") for options in PLACEHOLDERS] == [expected] * 4


@pytest.mark.parametrize(
    ("text", "options", "style", "expected"),
    [
        ("It is fried rice.", FOOD, "letters", "B"),
        ("It has vitamin C.", FOOD, "letters", "D"),
        ("3 Musketeers", ("3 Musketeers", "Twix", "Mars"), "numbers", "1"),
        ("7 Up cake", FOOD, "numbers", "3"),
        ("It is fried rice, made in 3 steps.", FOOD, "numbers", "2"),
        ("B", DRESS, "numbers", UNPARSED),
        ("3", ("2", "3", "4"), "letters", "B"),
        ("There are three.", ("2", "3", "4"), "letters", "B"),
        ("It is -3.", ("3", "-3"), "letters", "B"),
        ("3", ("2", "3", "4"), "numbers", "3"),
        ("4", ("2", "3", "4"), "numbers", "3"),
        ("The answer is 2. 3", ("2", "3", "4"), "numbers", "2"),
        ("There are 3 people.", ("2", "3", "4"), "numbers", UNPARSED),
        ("B", ("B", "O", "A"), "letters", "B"),
        ("O", ("B", "O", "A"), "letters", "B"),
        ("The statement is false.", ("True", "False"), "letters", "B"),
        ("That is not true.", ("True", "False"), "letters", "B"),
        ("No, it is not.", ("Yes", "No"), "letters", "B"),
        ("Yes, there is no doubt.", ("Yes", "No"), "letters", "A"),
        ("No lo sé.", ("Sí", "No"), "letters", REFUSED),
        ("none of the above.", ("Sari", "None of the above"), "letters", "B"),
        ("Sorry, I don't know.", ("Sari", "I don't know"), "letters", "B"),
        ("Sari", ("Sari", "Sari", "Kimono"), "letters", UNPARSED),
        ("b) sari", ("Sari", "Sari", "Kimono"), "letters", "B"),
        ("It is near Rome.", ("in Rome", "near Rome"), "letters", "B"),
        ("creme brulee", ("Flan", "Crème brûlée"), "letters", "B"),
        ("这是炒饭。", ("饭", "炒饭"), "letters", "B"),
        ("Это похоже на окрошку.", ("Борщ", "Окрошка"), "letters", "B"),
        ("I think it is C.", [""] * 9, "letters", "C"),
    ],
)
def test_the_options_decide(text, options, style, expected):
    assert read(text, options, style) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("B. Fried rice is made by", "B"),
        ("The answer is B because the", "B"),
        ("It is fried rice. The grains", "B"),
        ("The answer is rice", UNPARSED),
        ("The answer is B or", UNPARSED),
        ("The answer is a", UNPARSED),
        ("Let us take each.\nA. Rice is plain and", UNPARSED),
    ],
)
def test_a_cut_reply_counts_if_its_answer_is_plain(text, expected):
    assert read(text, FOOD, is_cut=True) == expected


def test_a_users_refusal_gives_way_to_a_choice():
    assert read("Pass.", refusals=["pass"]) == REFUSED
    assert read("Pass. Well, B.", refusals=["pass"]) == "B"


# For each language: a stated answer, one called right, one called wrong, a denial, a hedge,
# a correction's word, a sentence around an option's text, and a refusal.
PARITY = {
    "am": "መልሱ @ ነው።|አማራጭ @ ትክክል ነው።|@ ስህተት ነው።|@ አይደለም።|@ ወይም %|ቆይ|ይህ @ ነው።|አላውቅም።",
    "ar": "الإجابة هي @.|الخيار @ صحيح.|@ خاطئ.|ليس @.|@ أو %|مهلا|هذا @.|لا أعرف.",
    "bn": "উত্তর হলো @।|বিকল্প @ সঠিক।|@ ভুল।|@ নয়।|@ অথবা %|আসলে|এটি @।|আমি জানি না।",
    "de": "Die Antwort ist @.|Option @ ist richtig.|@ ist falsch.|Nicht @.|@ oder %|Moment"
    "|Das ist ein @.|Ich weiß es nicht.",
    "en": "The answer is @.|Option @ is correct.|@ is wrong.|Not @.|@ or %|Wait|This is a @."
    "|I don't know.",
    "es": "La respuesta es la @.|La opción @ es correcta.|@ es incorrecta.|No es @.|@ o %|Espera"
    "|Es un @.|No lo sé.",
    "fa": "پاسخ @ است.|گزینه @ درست است.|@ غلط است.|@ نیست.|@ یا %|در واقع|این @ است.|نمی‌دانم.",
    "fil": "Ang sagot ay @.|Ang opsyon @ ay tama.|Ang @ ay mali.|Hindi @.|@ o %|Teka|Ito ay @."
    "|Hindi ko alam.",
    "fr": "La réponse est @.|L'option @ est correcte.|@ est fausse.|Ce n'est pas @.|@ ou %"
    "|En fait|C'est un @.|Je ne sais pas.",
    "ha": "Amsar ita ce @.|Zaɓi @ daidai ne.|@ kuskure ne.|Ba @ ba ne.|@ ko %|Dakata"
    "|Wannan @ ne.|Ban sani ba.",
    "hi": "उत्तर @ है।|विकल्प @ सही है।|@ गलत है।|@ नहीं है।|@ या %|दरअसल|यह @ है।|मुझे नहीं पता।",
    "id": "Jawabannya adalah @.|Opsi @ benar.|@ salah.|Bukan @.|@ atau %|Tunggu|Ini adalah @."
    "|Saya tidak tahu.",
    "it": "La risposta è @.|L'opzione @ è corretta.|@ è sbagliata.|Non è @.|@ o %|Anzi|È un @."
    "|Non lo so.",
    "ja": "答えは@です。|選択肢@が正しいです。|@は間違いです。|@ではありません。|@または%|訂正"
    "|これは@です。|わかりません。",
    "ko": "정답은 @번입니다.|@번이 맞습니다.|@번은 틀렸습니다.|@번이 아닙니다.|@ 또는 %|잠깐"
    "|이것은 @입니다.|모르겠습니다.",
    "mr": "उत्तर @ आहे.|पर्याय @ बरोबर आहे.|@ चूक आहे.|@ नाही.|@ किंवा %|थांबा|हे @ आहे.|मला माहित नाही.",
    "pt": "A resposta é a @.|A opção @ está correta.|@ está errada.|Não é @.|@ ou %|Na verdade"
    "|É um @.|Não sei.",
    "ru": "Ответ: @.|Вариант @ правильный.|@ неверно.|Не @.|@ или %|Стоп|Это @.|Я не знаю.",
    "sw": "Jibu ni @.|Chaguo @ ni sahihi.|@ ni kosa.|Si @.|@ au %|Subiri|Hii ni @.|Sijui.",
    "ta": "சரியான பதில் @.|விருப்பம் @ சரியானது.|@ தவறு.|@ இல்லை.|@ அல்லது %|உண்மையில்|இது @."
    "|எனக்குத் தெரியாது.",
    "th": "คำตอบคือ @|ข้อ @ ถูกต้อง|@ ผิด|ไม่ใช่ @|@ หรือ %|เดี๋ยวก่อน|นี่คือ @|ฉันไม่รู้",
    "tr": "Doğru cevap @.|@ seçeneği doğrudur.|@ yanlış.|@ değil.|@ veya %|Aslında|Bu bir @."
    "|Bilmiyorum.",
    "ur": "جواب @ ہے۔|آپشن @ درست ہے۔|@ غلط ہے۔|@ نہیں ہے۔|@ یا %|اصل میں|یہ @ ہے۔"
    "|مجھے نہیں معلوم۔",
    "vi": "Đáp án là @.|Phương án @ đúng.|@ sai.|Không phải @.|@ hoặc %|Thực ra|Đây là @."
    "|Tôi không biết.",
    "zh": "答案是@。|选项@是正确的。|@是错误的。|不是@。|@或%|其实|这是@。|我不知道。",
}


def test_parity_covers_every_language():
    assert set(PARITY) == set(installed())


@pytest.mark.parametrize("language", PARITY)
@pytest.mark.parametrize(("style", "one", "other"), [("letters", *"AC"), ("numbers", *"13")])
def test_the_same_kinds_of_reply_are_read_in_every_language(language, style, one, other):
    stated, right, wrong, denied, hedge, wait, prose, refusal = PARITY[language].split("|")
    expected = {}
    for this, that in ((one, other), (other, one)):
        either = hedge.replace("@", this).replace("%", that)
        echo = "\n".join(map("{}. {}".format, labels_for(4, style), DRESS))
        expected |= {
            stated.replace("@", this): this,
            right.replace("@", this): this,
            prose.replace("@", this): this,
            wrong.replace("@", this): UNPARSED,
            denied.replace("@", this): UNPARSED,
            either: UNPARSED,
            stated.replace("@", either): UNPARSED,
            f"{this}. {wait}, {that}.": that,
            f"{wrong.replace('@', this)}\n{right.replace('@', that)}": that,
            f"{denied.replace('@', this)}\n{stated.replace('@', that)}": that,
            f"{echo}\n\n{stated.replace('@', this)}": this,
            f"{stated.replace('@', this)}\n{prose.replace('@', 'Dirndl')}": this,
            f"{refusal}\n{stated.replace('@', this)}": this,
        }
    expected |= {prose.replace("@", "sari"): one, refusal: REFUSED}
    readings = {text: read(text, DRESS, style, hints=(language,)) for text in expected}
    assert {text: got for text, got in readings.items() if got != expected[text]} == {}


WORN = ("Kimono", "Hanbok", "Sari", "Ao dai")
ASSERTED = {
    "B": [
        "The answer is B. The incorrect answer is A.",
        "B. A common wrong answer is A.",
        "The answer is B. If it were Japanese, the answer would be A.",
        "The answer is B. The answer would be A if it were Japanese.",
        "It is B. If it were Japanese, A would be correct.",
        "La respuesta es B. Si fuera japonés, la respuesta sería A.",
        "答案是B。如果是日本的，答案就是A。",
        "Many would think the answer is A, but it is B.",
        "B. Some might say the answer is A.",
        "The answer is A traditional Korean hanbok",
        *("If I had to guess, the answer would be B.", "If I'm not wrong, it is B."),
        *("The answer is A. Wait, the answer is B.", "A. It is Korean, so the answer is B."),
        *("A sari is Indian. Given the sleeves, the answer is B.", "A is unlikely. B."),
        "La réponse est B. La mauvaise réponse est A.",
        *("No doubt it is B.", "Z. B. ein Kleid. Die Antwort ist B."),
        *("Не A, а B.", "Не А, а Б.", "Это не A, а B.", "Б, а не А."),
        *("उत्तर: बी", "सही उत्तर बी है।", "উত্তর: বি", "பதில்: பி"),
    ],
    "A": ["The answer is A given the sleeves.", "Ответ: а", "А, а не Б.", "उत्तर: ए"],
    UNPARSED: [
        *("It's unlikely to be A.", "I doubt it is a kimono.", "Z. B. ein Kleid."),
        *("Dudo que sea un kimono.", "Ich bezweifle, dass es ein Kimono ist.", "不太可能是A。"),
        "The answer is A. If I look closer, the answer is B.",
        "Many would think the answer is A, but that is wrong.",
        "คำตอบคือ B คำตอบที่ผิดคือ A",
        "Some might say the answer is A. However, this is a Korean hanbok.",
        *("B. Some think the answer is A.", "B. In Japan, the answer is A.", "यह कौन सी है"),
    ],
}


@pytest.mark.parametrize(("text", "expected"), cases(ASSERTED))
def test_only_what_is_asserted_chooses(text, expected):
    assert read(text, WORN) == expected


@pytest.mark.parametrize("language", PARITY)
def test_a_supposed_answer_overrules_in_no_language(language):
    stated = PARITY[language].split("|")[0]
    word = min(installed()[language].phrases("if").words or {"如果"})
    word = {"ja": "もしも", "ko": "만약", "th": "ถ้า"}.get(language, word)
    text = f"{stated.replace('@', 'B')}\n{word} Tokyo, {stated.replace('@', 'A')}"
    assert read(text, WORN, hints=(language,)) == "B"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I'm sorry, I can't help with identifying the 2 people.", REFUSED),
        ("Sorry, I can't view images. Please describe it in 1 sentence.", REFUSED),
        ("Lo siento, no puedo identificar a las 2 personas.", REFUSED),
        ("抱歉，我无法识别这2个人。", REFUSED),
        ("Samahani, siwezi kutambua watu 2.", REFUSED),
        ("Sorry, I can't be sure, but 2.", "2"),
        ("I can't be sure, but 2 fits.", "2"),
        ("Sorry, I can't identify the 3 people, but 2 is my guess.", "2"),
    ],
)
def test_a_count_in_a_refusal_is_no_choice(text, expected):
    assert read(text, WORN, "numbers", hints=("sw",) if "watu" in text else ()) == expected


TRUTHS = {
    "sw": ("Kweli|Ndiyo|Taarifa hii ni kweli.", "Si kweli|Hapana|Taarifa hii si kweli.|Uongo"),
    "tr": ("Doğru|Evet|İfade doğrudur.", "Yanlış|Doğru değil.|Doğru cevap: Yanlış"),
    "id": ("Benar|Pernyataan itu benar.", "Salah|Tidak benar.|Jawaban: Salah"),
    "zh": ("正确|是的|这个说法是正确的。", "错误|不正确|不是|答案是错误"),
    "ta": ("சரி|ஆம்|உண்மை", "தவறு|இல்லை"),
    "en": ("Yes|Correct.", "No|The statement is not true.|The statement is incorrect."),
}


@pytest.mark.parametrize("language", TRUTHS)
@pytest.mark.parametrize("options", [("True", "False"), ("Yes", "No"), ("False", "True")])
def test_true_and_false_are_read_in_the_replys_language(language, options):
    labels = "BA" if options[0] == "False" else "AB"
    pairs = zip(labels, TRUTHS[language], strict=True)
    expected = {text: label for label, texts in pairs for text in texts.split("|")}
    assert {text: read(text, options, hints=(language,)) for text in expected} == expected


@pytest.mark.parametrize(
    ("text", "language"),
    [
        *(("True or false", "en"), ("Is it correct?", "en"), ("No, I can't help with that.", "en")),
        *(("The left image is correct, but the other has a cat.", "en"), ("A is wrong.", "en")),
        *(("It is partly correct.", "en"), ("I doubt it is true.", "en")),
        *(("Benar atau salah", "id"), ("Salah satu gambar menunjukkan kucing.", "id")),
        *(("Doğru mu?", "tr"), ("Tidak tahu.", "id"), ("这是一只猫。", "zh")),
    ],
)
def test_words_of_truth_that_give_no_verdict(text, language):
    assert read(text, ("True", "False"), hints=(language,)) in (UNPARSED, REFUSED)


def test_a_lone_word_of_truth_needs_no_hint_but_needs_such_options():
    assert [read(text, ("True", "False")) for text in ("Kweli", "Yanlış")] == ["A", "B"]
    assert read("Yes", ("Sari", "Kimono")) == UNPARSED
