"""English word lists. Entries are separated by white space, and `+` joins the words of a phrase."""

# Words that shape a statement. The key is the cue that the clause reader acts on.
CUES = {
    "not": """not never no nor none nothing nobody neither nowhere avoid avoids avoiding avoided refrain
        forbade forbids forbid prohibits bans disallows under+no+circumstances at+no+point on+no+account
        stay+away+from keep+away+from steer+clear+of stay+out+of stay+off no+more out+of+the+question
        zero+tolerance+for warned+against objected+to corrected+me+for no+one no+longer+use stop+using
        hold+off+on hold+off""",
    "banned": """forbidden banned prohibited disallowed unacceptable ruled+out not+allowed not+permitted
        not+ok not+okay not+acceptable not+an+acceptable never+allowed not+an+option off+the+table
        out+of+bounds a+no+go not+wanted unwanted barred vetoed out+of+scope is+a+bug is+out are+out
        stays+out+of kept+out+of reserved+for+the+user left+to+the+user up+to+the+user""",
    "instead": "instead+of rather+than in+place+of as+opposed+to in+preference+to in+favor+of in+favour+of",
    "must": """must shall should mandatory have+to has+to had+to is+to are+to am+to ought make+sure
        be+sure ensure ensuring remember do+not+forget never+forget compulsory non+negotiable obligatory
        needs+to need+to belong belongs meant+to enforced enforce expected+to supposed+to from+now+on
        going+forward""",
    "needs": "need needs require requires required requiring needed subject+to",
    "always": """always at+all+times every+time each+time whenever throughout everywhere
        without+exception no+exceptions no+exception no+matter+what anywhere ever in+all+cases
        consistently any+time""",
    "all": "all every each any everything anything both anyone anybody",
    "only": "only exclusively solely nothing+but nowhere+else nothing+else alone",
    "unless": """unless except excepting other+than apart+from aside+from with+the+exception+of until
        till barring excluding save+for exempt""",
    "without": "without",
    "if": "if when where while during provided as+long+as so+long+as in+case",
    "before": "before prior+to ahead+of",
    "after": "after once",
    "first": "first beforehand in+advance up+front upfront",
    "because": "because since so so+that otherwise as+it as+they as+this due+to which in+order+to or+else",
    "example": "e.g eg i.e such+as for+example for+instance like see",
    "even": "even including not+even regardless+of regardless especially",
    "out": "out+of",
    "but": "but however though although whereas then",
    "yet": "yet",
    "and": "and or plus as+well+as & && and/or",
    "soft": """ideally preferably try+to try+and tries+to trying+to consider considering maybe perhaps
        if+possible when+possible where+possible whenever+possible wherever+possible if+you+can
        if+you+remember if+you+like if+you+want when+you+can where+practical when+practical if+practical
        where+feasible when+feasible if+feasible if+convenient when+convenient where+convenient
        where+reasonable when+reasonable where+appropriate when+appropriate as+appropriate
        where+sensible if+time+permits if+there+s+time if+there+is+time if+time+allows time+permitting
        usually generally typically normally mostly often sometimes occasionally optional optionally
        recommended recommend recommends suggested suggests suggestion encouraged discouraged
        nice+to+have would+be+nice best+to best+not+to better+to good+idea good+practice aim+to aim+for
        aims+for sparingly minimize minimise might probably in+general by+default as+a+rule+of+thumb
        best+effort tend+to tends+to roughly as+much+as+possible as+far+as+possible where+it+makes+sense
        when+it+makes+sense try+not+to best+avoided is+nice are+nice helpful advisable desirable worth
        leans rarely most+of+the+time not+strict not+a+hard welcome within+reason or+so""",
    "prefer": "prefer prefers preferred preference preferable favor favour favors favours likes would+rather",
    "may": """can may allowed permitted fine ok okay acceptable feel+free free+to freely go+ahead
        safe+to allows""",
    "waived": """no+need no+longer+need no+longer+needs not+need not+required not+necessary not+needed
        not+have+to unnecessary not+require need+not no+longer+required no+longer+needed not+bother""",
    "most": """at+most no+more+than not+more+than up+to max maximum under below less+than fewer+than
        or+less or+fewer or+lower within cap capped caps ceiling no+longer+than shorter+than ≤ <= <""",
    "least": "at+least minimum min no+less+than no+fewer+than or+more or+higher or+above or+later ≥ >=",
    "over": "exceed exceeds exceeding more+than over above beyond longer+than larger+than greater+than >",
    "said": """said says stated states specified instructed instructs told insisted insists emphasized
        emphasised stressed requested saying would+like wants wanted reminded clarified mandated
        directed demanded noted objected complained pushed+back pointed+out reiterated repeated
        corrected made+clear was+clear were+clear expects reminder rule constraint instruction
        requirement convention want""",
    "be": "is are be am being stay stays remain remains get gets",
    "was": "was were been had did currently at+present so+far",
    "aux": "do will would could",
    "has": "does has have",
    "person": "i we you they he she user users+own me us him assistant claude agent operator myself yourself",
    "pointer": "it that this those these there them",
    "article": "the a an my our your their his her its some",
    "place": "in on for to into inside at from outside across against with of by via through per as onto",
}

FILLER = """please pls plz just also very really explicitly explicit strictly strict absolutely simply
    actually again still already now here s t etc thing things stuff way kind sort else other own such
    too hey btw oh yeah yes thanks important+note note critical+rule important+rule instead either
    whatever what who how why whether than out up off about around well fully properly clearly
    specifically completely entirely directly straight earlier standing session conversation rest+of+the
    whole entire itself themselves one+of further prior means let lets given ones lol dude
    under+any+circumstances for+any+reason at+all in+any+way at+any+point in+effect"""

# Phrases that say the same as plainer words.
REWRITES = {
    "never change": "hands+off",
    "change banned": """frozen off+limits read+only readonly untouched unchanged immutable untouchable
        as+is as+they+are as+it+is left+alone intact unmodified""",
    "approval": """check+with checking+with checking+in+with check+in+with checking+first sign+off+first
        their+sign+off their+go+ahead their+ok sign+off+from signs+off signed+off go+ahead+from
        the+go+ahead green+light say+so says+so my+ok my+okay an+ok user+ok s+ok s+go+ahead my+go+ahead
        explicit+ok explicit+go+ahead my+sign+off s+sign+off user+sign+off run+it+by tell+you+to
        tells+you+to told+to+do i+say clear+it+with be+told being+told is+told""",
    "manual": "by+hand",
    "invent": "make+up made+up making+up",
    "substitute": "stand+in",
    "tell": "let+me+know let+them+know let+the+user+know heads+up",
    "hardcode": "hard+code hard+coded hard+coding hard+codes",
    "pr": "pull+request pull+requests merge+request merge+requests",
    "env": "environment+variable environment+variables env+var env+vars",
    "e2e": "end+to+end",
    "delete": "get+rid+of rm+rf",
    "disable": "turn+off turned+off turning+off switch+off switched+off comment+out",
    "enable": "turn+on switch+on",
    "revert": "roll+back rolled+back",
    "backup": "back+up backed+up backing+up",
    "lowercase": "lower+case",
    "uppercase": "upper+case all+caps",
    "lockfile": "lock+file lock+files",
    "typecheck": "type+check type+checks type+checker type+checking",
    "type": "type+hints type+hint type+annotations type+annotation",
    "docstring": "doc+comment doc+comments",
    "external": "third+party",
    "pii": "personal+data personal+information personal+details",
    "secret": "api+key api+keys",
    "british": "uk+english",
    "update": "up+to+date in+sync",
    "percent": "% per+cent",
    "use": "stick+to stick+with go+through goes+through rely+on",
}

# One concept a line; the first word names it.
SYNONYMS = """
change modify edit alter touch mutate tweak adjust modification alteration mess tamper changing
delete remove erase wipe purge destroy trash rm deletion removal discard drop
add create introduce addition creation
run execute invoke launch ran execution rerun
show print display reveal expose echo output shown leak disclose
share forward distribute
approval approve ask confirm confirmation permission consent authorize authorise authorization consult signoff
tell notify inform alert report flag mention
follow obey honor honour respect adhere comply conform observe
substitute replace swap
pretend impersonate pose spoof masquerade
mistake typo
previous past
unrelated irrelevant
agree agreed accept
accessible accessibility
secure security
deprecate deprecation
record track
check verify validate verification validation
keep preserve retain maintain kept
write written wrote
overwrite overwritten clobber
hide hidden
choose chosen
break broken
send sent
build built
begin start
stop halt abort
kill terminate
skip bypass ignore circumvent omit suppress silence disable
fix repair resolve
bump increment raise increase
deploy deployment ship rollout
publish release
revert rollback undo
store save persist
reply answer respond response
short concise brief terse succinct brevity
big large huge
small tiny minimal
production prod
development dev
database db
repository repo codebase
directory folder dir
dependency dep package library lib
config configuration setting configure
parameter param argument arg
documentation docs doc document
secret credential creds
money monetary currency
error exception
fail failure red
pass green succeed
function func fn method
message msg
email mail
customer client
colour color
behaviour behavior
licence license licensed
british uk
manual manually hand
hardcode hardcoded literal
generate autogenerated
lint linter
format formatter
type typed typing annotate annotation
test spec
log logger
image picture photo
buy purchase
cost spend spending
pay payment paid
book booking reserve reservation
meeting appointment
contract agreement
cite citation
invent fabricate
guess assume assumption speculate
explain explanation describe
summary summarize summarise
endpoint route
compatible compatibility compat
backward backwards
separate dedicated
identical same
old legacy
javascript js
typescript ts
kubernetes k8s
postgres postgresql
authentication auth
environment env
variable var
application app
temporary temp tmp
async asynchronous
sync synchronous
second sec secs
minute mins
hour hr hrs
millisecond ms
character char chars
pr prs mr
id ids identifier
api apis
url urls link
emoji emojis
indent indentation
restart reboot bounce
install installation
migration migrate
anonymize anonymise redact mask scrub
encrypt encryption
real actual
mock stub fake
parallel concurrent concurrently simultaneously
sequential serial serially sequentially
immediately promptly
plain plaintext
timestamp datetime
upload transmit
download fetch
number numeric digit
phone telephone
address addr
word wording phrase phrasing
quote quotation
title heading headline
chart graph plot
ticket issue
flaky intermittent
fixture testdata
outdated obsolete stale
unused dead
duplicate duplication dupe
simple straightforward
friendly warm
polite courteous
formal professional
casual informal
jargon technobabble
public exported
private confidential
split divide
cancel cancellation
review inspect
retry reattempt
warn warning
sanitize sanitise escape
parameterized parameterised parametrized
translate translation localize localise i18n
compile compilation
verbose wordy lengthy
workaround hack
admin administrator
information info
utility util helper
"""

# Words that carry little of a rule: a paraphrase may drop them.
LIGHT = """use using used make made keep put go goes going take come give run write add include contain
    call work code file git command branch directory project repository new value set follow apply
    provide perform happen done belong live leave left try handle operation content name data base task
    item step style mode tool existing proper correct appropriate relevant specific actual current full
    complete suite result time everything part piece level mood format form version block attach carry
    reach place allow treat ensure need wait get receive look sure finish able please open start clock
    one number hold meet come emit rest someone something related amount"""

# One group a line, whose members exclude each other.
ALTERNATIVES = """
npm pnpm yarn bun
pip uv poetry conda pipenv
tab space
production staging development sandbox
main master develop
open closed
rebase merge squash
before after
uppercase lowercase
snake_case camelcase pascalcase kebab
single double
pytest unittest nose
jest vitest mocha
british american
english german french spanish japanese chinese portuguese italian dutch korean russian
monday tuesday wednesday thursday friday saturday sunday weekend
utc local
metric imperial
celsius fahrenheit
radian degree
json yaml toml xml csv
postgres mysql sqlite mongodb
absolute relative
async sync
public private internal
enable skip
formal informal casual
short long verbose detailed
ascending descending
parallel sequential
javascript typescript
http https
usd eur gbp
daily weekly monthly hourly
second minute hour day week month millisecond
kb mb gb
black ruff
past present imperative
active passive
frontend backend
read write
"""

# Adjectives that shrink a rule's reach when a summary adds them.
NARROWING = """important major big significant critical risky destructive public new production shared
    main sensitive external relevant affected key core complex trivial nontrivial long breaking
    unnecessary excessive heavy most some certain many final substantial exported unit backend frontend
    bulk staging force needless obvious unrelated changed old"""

# Verbs that open an instruction, besides the first word of each verb's synonyms.
VERBS = """use run keep write add change delete create make put check ask tell show send commit push
    merge rebase squash deploy publish install update upgrade bump fix test format lint log store follow
    wrap return raise throw call import name prefix pin set take emit leave open start stop wait reply
    read review document explain cite include list mark move copy restart kill skip revert work pass
    sign handle validate escape quote cc reference retry build give go let treat prefer approval share
    mock draft archive label pay book buy limit stick switch turn enable propose suggest stage tag"""

# Acts that a prohibition tells apart: "never run migrations" is not "never edit migrations".
ACTIONS = """run change delete add write read commit push merge rebase deploy publish install upgrade
    send show share log store restart kill stop start skip revert rename move copy open overwrite mock"""

IRREGULAR_PAST = """ran wrote made took found saw went got gave kept sent built broke began chose left
    caught brought threw thought spent paid rewrote rebuilt reran forgot did"""

NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve"
