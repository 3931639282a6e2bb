import Exactlearn.Covers

/-!
# The rules of proof, for a game on sets of bits

A proof is a list of steps, each of which bounds the cost of a set from earlier ones. A step's `hints` are the digits
of one number, each in the base that its place needs. They only steer the check, so nothing is assumed of them.
-/

namespace Exactlearn

/-- The replies to a query: reply `j < count` keeps the set `keeps j`, at the price `cost j`. -/
structure Choice where
  count : Nat
  keeps : Nat → Nat
  cost : Nat → Nat

structure BitGame where
  full : Nat
  /-- The replies do not depend on what remains. -/
  monotone : Bool
  table : Nat → List Choice
  finished : Nat → Bool
  capacity : Nat

structure Step where
  set : Nat
  bound : Nat
  /-- A lower bound still holds after this many concepts are taken from the set. -/
  spare : Nat
  hints : Nat

/-- A list with quick access: the first step, then those at odd places and those at even ones. -/
inductive Steps where
  | nil
  | node (set bound spare hints : Nat) (odd even : Steps)

noncomputable def Steps.get (steps : Steps) (i : Nat) : Step :=
  Steps.rec (motive := fun _ => Nat → Step) (fun _ => ⟨0, 0, 0, 0⟩)
    (fun set bound spare hints _ _ odd even i => Nat.casesOn i ⟨set, bound, spare, hints⟩ fun j =>
      pick (Nat.beq (Nat.mod j 2) 0) (odd (Nat.div j 2)) (even (Nat.div j 2))) steps i

def Steps.getCompiled : Steps → Nat → Step
  | .nil, _ => ⟨0, 0, 0, 0⟩
  | .node set bound spare hints odd even, i => Nat.casesOn i ⟨set, bound, spare, hints⟩ fun j =>
      pick (Nat.beq (Nat.mod j 2) 0) (odd.getCompiled (Nat.div j 2)) (even.getCompiled (Nat.div j 2))

@[csimp] theorem Steps.get_compiled : @Steps.get = @Steps.getCompiled := by
  funext steps
  induction steps with
  | nil => rfl
  | node _ _ _ _ _ _ odd even => funext i; simp only [getCompiled, ← odd, ← even]; rfl

namespace BitGame

variable (g : BitGame)

def key (S : Nat) : Nat := pick g.monotone 0 S

/-- The set `S` costs at most `k`. -/
inductive Solves : Nat → Nat → Prop where
  | stop {S k} : g.finished S = true → Solves S k
  | ask {S k} (q : Choice) : q ∈ g.table (g.key S) →
      (∀ j < q.count, S &&& q.keeps j ≠ 0 → q.cost j ≤ k) →
      (∀ j < q.count, S &&& q.keeps j ≠ 0 → Solves (S &&& q.keeps j) (k - q.cost j)) → Solves S k

/-- What the rules assume. -/
structure Lawful : Prop where
  empty : g.finished 0 = true
  subset {S U} : Inside U S → g.finished S = true → g.finished U = true
  capacity {S} : g.finished S = true → ones S ≤ g.capacity
  paid {S} : Inside S g.full → g.Solves S 0 → g.finished S = true

/-! ## The strategy -/

/-- `S` costs no more than `U`. -/
def easier (S U : Nat) : Bool := pick g.monotone (inside S U) (Nat.beq S U)

/-- The first digit names a query. Each of its replies has a digit: 0 if it finishes, or else a step that solves it. -/
def ask (steps : Steps) (i : Nat) : Bool :=
  force (steps.get i).set fun S => force (steps.get i).bound fun k => force (g.key S) fun key =>
  force (Nat.mod (steps.get i).hints (g.table key).length) fun place =>
    Option.casesOn (g.table key)[place]? false fun q =>
      down (fun _ => true) (fun j rest hints =>
        pick (Nat.casesOn (Nat.mod hints (Nat.succ i))
          (pick (g.finished (Nat.land S (q.keeps j))) (Nat.ble (q.cost j) k) false)
          fun child => pick (g.easier (Nat.land S (q.keeps j)) (steps.get child).set)
            (Nat.ble (Nat.add (steps.get child).bound (q.cost j)) k) false)
          (rest (Nat.div hints (Nat.succ i))) false)
        q.count (Nat.div (steps.get i).hints (g.table key).length)

variable {g}

theorem Solves.more {S k} (h : g.Solves S k) {k'} (le : k ≤ k') : g.Solves S k' := by
  induction h generalizing k' with
  | stop done => exact .stop done
  | ask q mem cost _ ih =>
    exact .ask q mem (fun j hj ne => Nat.le_trans (cost j hj ne) le) fun j hj ne => ih j hj ne (by omega)

theorem Solves.subset (law : g.Lawful) (mono : g.monotone = true) {S k} (h : g.Solves S k) {U} (sub : Inside U S) :
    g.Solves U k := by
  induction h generalizing U with
  | stop done => exact .stop (law.subset sub done)
  | @ask S _ q mem cost _ ih =>
    have part (j) : Inside (U &&& q.keeps j) (S &&& q.keeps j) := fun i => by simp +contextual [sub i]
    have ne (j) (h : U &&& q.keeps j ≠ 0) : S &&& q.keeps j ≠ 0 :=
      fun zero => h (ones_eq_zero (by simpa [zero] using ones_le (part j)))
    exact .ask q (by simpa [key, mono] using mem) (fun j hj h => cost j hj (ne j h))
      fun j hj h => ih j hj (ne j h) (part j)

theorem down_all {p : Nat → Nat → Bool} {next : Nat → Nat} {n hints}
    (h : down (fun _ => true) (fun j rest hints => pick (p j hints) (rest (next hints)) false) n hints = true) :
    ∀ j < n, ∃ hints, p j hints = true := by
  induction n generalizing hints with
  | zero => nofun
  | succ n ih =>
    rw [down_succ, pick_eq] at h
    split at h
    · exact Nat.forall_lt_succ_right.2 ⟨ih h, hints, ‹_›⟩
    · contradiction

theorem digit_cases {hints i : Nat} {plain : Bool} {earlier : Nat → Bool}
    (h : (Nat.casesOn (Nat.mod hints (Nat.succ i)) plain earlier : Bool) = true) :
    plain = true ∨ ∃ child < i, earlier child = true := by
  have lt : Nat.mod hints i.succ < i.succ := Nat.mod_lt _ (Nat.succ_pos i)
  generalize Nat.mod hints i.succ = digit at h lt
  cases digit with
  | zero => exact .inl h
  | succ child => exact .inr ⟨child, by omega, h⟩

theorem ask_sound (law : g.Lawful) {steps n} (checked : Below (g.ask steps) n) (i) (hi : i < n) :
    g.Solves (steps.get i).set (steps.get i).bound := by
  induction i using Nat.strongRecOn with | _ i ih
  have h := checked i hi
  simp only [ask, force_eq] at h
  generalize found : (g.table _)[Nat.mod _ _]? = o at h
  cases o with
  | none => contradiction
  | some q =>
    suffices ∀ j < q.count, q.cost j ≤ (steps.get i).bound ∧
        g.Solves ((steps.get i).set &&& q.keeps j) ((steps.get i).bound - q.cost j) from
      .ask q (List.mem_of_getElem? found) (fun j hj _ => (this j hj).1) fun j hj _ => (this j hj).2
    intro j hj
    have ⟨_, h⟩ := down_all h j hj
    rcases digit_cases h with h | ⟨child, lt, h⟩ <;> simp at h
    · exact ⟨h.2, .stop h.1⟩
    · refine ⟨by omega, ?_⟩
      have solved := (ih child lt (by omega)).more (k' := (steps.get i).bound - q.cost j) (by omega)
      cases mono : g.monotone <;> simp [easier, mono] at h
      · exact h.1 ▸ solved
      · exact solved.subset law mono h.1

/-! ## The adversary -/

variable (g)

/-- `U` lacks at most `spare` concepts of `S`. If the replies depend on what remains, it must be `S`. -/
def Close (S spare U : Nat) : Prop := ones (minus S U) ≤ spare ∧ (g.monotone = false → U = S)

/-- Every set close to `S` is unfinished, and costs at least `k`. -/
def Hard (S spare k : Nat) : Prop :=
  ∀ U, Inside U g.full → g.Close S spare U → g.finished U = false ∧ ∀ j, g.Solves U j → k ≤ j

/-- No two concepts of `S` are finished together. -/
def apart (S : Nat) : Bool :=
  range (fun i => !S.testBit i || range (fun j => !S.testBit j || !g.finished (2 ^ i ||| 2 ^ j)) 0 i) 0 S.log2.succ

def unfinished (S spare : Nat) : Bool :=
  pick (Nat.beq spare 0) (pick (g.finished S) false true)
    (Nat.blt (Nat.add g.capacity spare) (count S) || Nat.blt spare.succ (count S) && g.apart S)

/-- Whatever is close to `S` is close to the step's set. -/
def holds (S spare : Nat) (step : Step) : Bool :=
  pick g.monotone (Nat.ble (Nat.add (count (minus step.set S)) spare) step.spare) (Nat.beq S step.set)

/-- Reply `j` keeps the set of an earlier step. With the digit 0 it keeps everything, or an unfinished set. -/
def replies (steps : Steps) (i S spare k : Nat) (q : Choice) (j hints : Nat) : Bool :=
  Nat.casesOn (Nat.mod hints (Nat.succ i))
    (pick (pick (Nat.ble k (Nat.succ (q.cost j))) (g.unfinished (Nat.land S (q.keeps j)) spare) false) true
      (inside S (q.keeps j)))
    fun child => pick (g.holds (Nat.land S (q.keeps j)) spare (steps.get child))
      (Nat.ble k (Nat.add (steps.get child).bound (q.cost j))) false

/-- The most concepts of `S` that there is room for, if each `chosen` reply keeps at most `most`. -/
def room (q : Choice) (chosen most : Nat) (n S : Nat) : Nat :=
  down count (fun j rest S => pick (pick (chosen.testBit j) (Nat.ble 1 (q.cost j)) false)
    (Nat.add most (rest (minus S (q.keeps j)))) (rest S)) n S

/-- Each query passes `test`, and uses up the digits that `next` drops. -/
def eachQuery (table : List Choice) (test : Choice → Nat → Bool) (next : Choice → Nat → Nat) : Nat → Bool :=
  fold (fun q rest hints => pick (test q hints) (rest (next q hints)) false) (fun _ => true) table

/-- Each query has two digits: a reply, and why it leaves enough. -/
def reply (steps : Steps) (i S spare k hints : Nat) : Bool :=
  force (g.key S) fun key => eachQuery (g.table key)
    (fun q hints => Nat.casesOn (Nat.sub q.count (Nat.mod hints q.count)) false fun j =>
      g.replies steps i S spare k q j (Nat.div hints q.count))
    (fun q hints => Nat.div (Nat.div hints q.count) (Nat.succ i)) hints

/-- By pigeonholes: of the few replies that each query's digit chooses, one keeps a set that is close to the child. -/
def pigeonhole (child : Step) (S spare k hints : Nat) : Bool :=
  g.monotone && Nat.beq child.set S && Nat.ble k (Nat.succ child.bound) && force (count S) fun size =>
    eachQuery (g.table 0)
      (fun q hints => Nat.blt (Nat.add (room q hints (size - child.spare - 1) q.count S) spare) size)
      (fun q hints => Nat.shiftRight hints q.count) hints

/-- Each query has two digits: a reply, and a cut that holds all that it rules out. The queries beyond the child's bound
leave a set that is close to the child, by the `cases`. -/
def coverBy (child : Step) (k : Nat) (cut : Nat → Nat) (n cases hints : Nat) : Bool :=
  eachQuery (g.table 0)
    (fun q hints => force (Nat.mod hints q.count) fun j => force (Nat.mod (Nat.div hints q.count) n) fun i =>
      Nat.blt j q.count && Nat.blt i n && Nat.ble 1 (q.cost j) && inside (minus child.set (cut i)) (q.keeps j))
    (fun q hints => Nat.div (Nat.div hints q.count) n) hints
  && force (count child.set - child.spare - 1) fun keep =>
    leaves cut n keep n.succ cases child.set (k - child.bound) (2 ^ n - 1)

/-- The hints hold the number of cuts, the length of the cases, the cases, the cuts, and the queries' digits. -/
def cover (child : Step) (S spare k hints : Nat) : Bool :=
  g.monotone && Nat.beq child.set S && Nat.beq spare 0 && Nat.ble 1 child.bound && force S.log2.succ fun width =>
    unpack 32 hints fun n hints => unpack 32 hints fun length hints => unpack length hints fun cases hints =>
      unpack (n * width) hints fun cuts =>
        g.coverBy child k (fun i => Nat.land S (Nat.shiftRight cuts (Nat.mul width i))) n cases

/-- The first digit is 0 for `reply`, or else names the child of `pigeonhole` or `cover`, and the next says which. -/
def answer (steps : Steps) (i : Nat) : Bool :=
  force (steps.get i).set fun S => force (steps.get i).spare fun spare => force (steps.get i).bound fun k =>
    g.unfinished S spare && (Nat.ble k 1 || Nat.casesOn (Nat.mod (steps.get i).hints (Nat.succ i))
      (g.reply steps i S spare k (Nat.div (steps.get i).hints (Nat.succ i)))
      fun child => unpack 1 (Nat.div (steps.get i).hints (Nat.succ i)) fun rule hints =>
        pick (Nat.beq rule 0) (g.pigeonhole (steps.get child) S spare k hints) (g.cover (steps.get child) S spare k hints))

variable {g}

theorem Close.self {S spare} : g.Close S spare S := ⟨by simp [show minus S S = 0 by simp [eq_zero_iff]], fun _ => rfl⟩

theorem Close.and {S spare U} (h : g.Close S spare U) (R : Nat) : g.Close (S &&& R) spare (U &&& R) :=
  ⟨Nat.le_trans (ones_le fun i => by cases hR : R.testBit i <;> simp [hR]) h.1, fun mono => by rw [h.2 mono]⟩

theorem apart_sound (law : g.Lawful) {S U} (h : g.apart S = true) (done : g.finished U = true) : ones (S &&& U) ≤ 1 := by
  have all {p n} (h : range p 0 n = true) : Below p n := Below.zero.extend n n (by simp) h
  have no {i j} (hi : (S &&& U).testBit i = true) (hj : (S &&& U).testBit j = true) : ¬ j < i := fun lt => by
    simp only [Nat.testBit_and, Bool.and_eq_true] at hi hj
    have le := Nat.ge_two_pow_of_testBit hi.1
    have row := all h i (Nat.lt_succ_of_le ((Nat.le_log2 (by have := Nat.two_pow_pos i; omega)).2 le))
    simp only [hi.1, Bool.not_true, Bool.false_or] at row
    have pair := law.subset (U := 2 ^ i ||| 2 ^ j) (fun c => by simp only [Nat.testBit_or, Nat.testBit_two_pow]; grind) done
    simpa [hj.1, pair] using all row j lt
  exact ones_single (single_iff.2 fun i j hi hj => by have := no hi hj; have := no hj hi; omega)

theorem unfinished_sound (law : g.Lawful) {S spare} (h : g.unfinished S spare = true) : g.Hard S spare 1 := by
  intro U full close
  have open_ : g.finished U = false := by
    refine Bool.eq_false_iff.2 fun done => ?_
    have lost := close.1
    by_cases zero : spare = 0 <;> simp [unfinished, zero] at h
    · have none := eq_zero_iff.1 (ones_eq_zero (a := minus S U) (by omega))
      simp [law.subset (U := S) (fun i => by simpa using none i) done] at h
    · have := ones_split S U
      rcases h with h | h
      · have := law.capacity done
        have := @ones_le (S &&& U) U fun i => by simp
        omega
      · have := apart_sound law h.2 done
        omega
  refine ⟨open_, ?_⟩
  rintro (_ | j) solves
  · simp [law.paid full solves] at open_
  · omega

theorem holds_sound {S spare step U} (h : g.holds S spare step = true) (close : g.Close S spare U) :
    g.Close step.set step.spare U := by
  cases mono : g.monotone <;> simp [holds, mono] at h
  · rw [close.2 mono, h]
    exact .self
  · have := @ones_le_add (minus step.set U) (minus step.set S) (minus S U) fun i => by
      cases hS : S.testBit i <;> simp +contextual [hS]
    have := close.1
    exact ⟨by omega, by simp [mono]⟩

theorem eachQuery_sound {table test next hints} (h : eachQuery table test next hints = true) :
    ∀ q ∈ table, ∃ hints, test q hints = true := by
  induction table generalizing hints with
  | nil => nofun
  | cons q table ih =>
    rw [eachQuery, fold_cons, pick_eq] at h
    split at h
    · exact List.forall_mem_cons.2 ⟨⟨hints, ‹_›⟩, ih h⟩
    · contradiction

theorem room_sound {q : Choice} {chosen most U} (n S)
    (small : ∀ j < n, 1 ≤ q.cost j → ones (U &&& q.keeps j) ≤ most) : ones (U &&& S) ≤ room q chosen most n S := by
  induction n generalizing S with
  | zero => simpa [room] using ones_le fun i => by simp
  | succ n ih =>
    have ih := fun S => ih S fun j hj => small j (by omega)
    rw [room, down_succ, pick_eq]
    split
    next h =>
      have := small n (by omega) (by simp at h; exact h.2)
      have := @ones_le_add (U &&& S) (U &&& q.keeps n) (U &&& minus S (q.keeps n)) fun i => by
        cases hq : (q.keeps n).testBit i <;> simp +contextual [hq]
      exact Nat.le_trans this (Nat.add_le_add ‹_› (ih _))
    · exact ih S

/-- What the rules establish: each query has a reply that is wasted, or that leads close to a hard set. -/
def Answers (g : BitGame) (S spare k : Nat) : Prop :=
  ∀ U, g.Close S spare U → ∀ q ∈ g.table (g.key S), ∃ j < q.count, g.Close S spare (U &&& q.keeps j) ∨
    ∃ S' spare' k', g.Hard S' spare' k' ∧ g.Close S' spare' (U &&& q.keeps j) ∧ k ≤ k' + q.cost j

theorem Answers.hard (law : g.Lawful) {S spare k} (answers : g.Answers S spare k) (base : g.Hard S spare 1) :
    g.Hard S spare k := by
  refine fun U full close => ⟨(base U full close).1, fun j solves => ?_⟩
  have nonempty {V} (h : g.finished V = false) : V ≠ 0 := fun zero => by simp [zero, law.empty] at h
  induction solves with
  | stop done => simp [(base _ full close).1] at done
  | @ask U _ q mem cost next ih =>
    have same : g.key U = g.key S := by cases mono : g.monotone <;> simp [key, mono, close.2]
    obtain ⟨j, hj, wasted | ⟨_, _, _, hard, near, enough⟩⟩ := answers U close q (same ▸ mem)
    · have := ih j hj (nonempty (base _ (full.and _) wasted).1) (full.and _) wasted
      omega
    · have ⟨open_, costly⟩ := hard _ (full.and _) near
      have := costly _ (next j hj (nonempty open_))
      have := cost j hj (nonempty open_)
      omega

theorem reply_sound (law : g.Lawful) {steps : Steps} {i S spare k hints}
    (earlier : ∀ child < i, g.Hard (steps.get child).set (steps.get child).spare (steps.get child).bound)
    (h : g.reply steps i S spare k hints = true) : g.Answers S spare k := by
  intro U close q mem
  rw [reply, force_eq] at h
  have ⟨hints, h⟩ := eachQuery_sound h q mem
  have le : Nat.sub q.count (Nat.mod hints q.count) ≤ q.count := Nat.sub_le ..
  generalize Nat.sub q.count _ = place at h le
  cases place with
  | zero => contradiction
  | succ j =>
    refine ⟨j, le, ?_⟩
    rcases digit_cases h with h | ⟨child, lt, h⟩ <;> simp at h
    · rcases h with h | h
      · exact .inr ⟨_, _, 1, unfinished_sound law h.2, close.and _, by omega⟩
      · have all : S &&& q.keeps j = S := by simpa [inside] using inside_iff.2 h
        exact .inl (by simpa only [all] using close.and (q.keeps j))
    · exact .inr ⟨_, _, _, earlier child lt, holds_sound h.1 (close.and _), h.2⟩

theorem pigeonhole_sound {child : Step} {S spare k hints} (hard : g.Hard child.set child.spare child.bound)
    (h : g.pigeonhole child S spare k hints = true) : g.Answers S spare k := by
  intro U close q mem
  simp only [pigeonhole, force_eq, Bool.and_eq_true, Nat.beq_eq, Nat.ble_eq] at h
  obtain ⟨⟨⟨mono, rfl⟩, enough⟩, h⟩ := h
  have ⟨chosen, h⟩ := eachQuery_sound h q (by simpa [key, mono] using mem)
  refine Classical.byContradiction fun none => ?_
  have fits := @room_sound q chosen (ones child.set - child.spare - 1) (child.set &&& U) q.count child.set
    fun j hj paid => Decidable.byContradiction fun large => by
      have := ones_split child.set (U &&& q.keeps j)
      rw [Nat.and_assoc] at large
      exact none ⟨j, hj, .inr ⟨_, _, _, hard, ⟨by omega, by simp [mono]⟩, by omega⟩⟩
  rw [Nat.and_comm _ child.set, ← Nat.and_assoc, Nat.and_self] at fits
  have := ones_split child.set U
  have := close.1
  simp at h
  omega

theorem coverBy_sound (law : g.Lawful) (mono : g.monotone = true) {child : Step} {k cut n cases hints}
    (hard : g.Hard child.set child.spare child.bound) (positive : 1 ≤ child.bound)
    (h : g.coverBy child k cut n cases hints = true) : g.Hard child.set 0 k := by
  simp only [coverBy, force_eq, count_eq, Bool.and_eq_true] at h
  have base (taken : List Nat) (ok : ∀ j ∈ taken, j < n) (short : taken.length ≤ k - child.bound) :
      g.Hard (minus child.set (union taken cut)) 0 child.bound := fun U full close => hard U full <| by
    have := leaves_sound h.2 taken (by simpa using ok) short
    have := ones_split child.set (union taken cut)
    have := @ones_le_add (minus child.set U) (child.set &&& union taken cut) (minus (minus child.set (union taken cut)) U)
      fun i => by simp only [testBit_minus, Nat.testBit_and]; grind
    have := close.1
    exact ⟨by omega, by simp [mono]⟩
  have weaker {S j j'} (le : j' ≤ j) (hard : g.Hard S 0 j) : g.Hard S 0 j' :=
    fun U full close => (hard U full close).imp id fun costly _ solves => Nat.le_trans le (costly _ solves)
  suffices ∀ more (taken : List Nat), (∀ j ∈ taken, j < n) → taken.length + more ≤ k - child.bound →
      g.Hard (minus child.set (union taken cut)) 0 (child.bound + more) from
    weaker (j := child.bound + (k - child.bound)) (by omega) (by
      simpa [show minus child.set (union [] cut) = child.set from Nat.eq_of_testBit_eq (by simp)]
        using this (k - child.bound) [] nofun (by simp))
  intro more
  induction more with
  | zero => exact base
  | succ more ih =>
    refine fun taken ok short => Answers.hard law (fun U close q mem => ?_) (weaker positive (base taken ok (by omega)))
    have ⟨hints, test⟩ := eachQuery_sound h.1 q (by simpa [key, mono] using mem)
    generalize Nat.mod hints q.count = j at test
    generalize Nat.mod _ n = i at test
    simp only [Bool.and_eq_true, Nat.blt_eq, Nat.ble_eq, inside_iff] at test
    obtain ⟨⟨⟨hj, hi⟩, paid⟩, keeps⟩ := test
    refine ⟨j, hj, .inr ⟨_, _, _, ih (i :: taken) (List.forall_mem_cons.2 ⟨hi, ok⟩) (by simp; omega),
      ⟨Nat.le_trans (ones_le fun c => ?_) close.1, by simp [mono]⟩, by omega⟩⟩
    have := keeps c
    simp only [testBit_minus, Nat.testBit_and, testBit_union, List.any_cons] at this ⊢
    grind

theorem cover_sound (law : g.Lawful) {child : Step} {S spare k hints} (hard : g.Hard child.set child.spare child.bound)
    (h : g.cover child S spare k hints = true) : g.Hard S spare k := by
  simp only [cover, unpack, force_eq, Bool.and_eq_true, Nat.beq_eq, Nat.ble_eq] at h
  obtain ⟨⟨⟨⟨mono, rfl⟩, rfl⟩, positive⟩, h⟩ := h
  exact coverBy_sound law mono hard positive h

theorem answer_sound (law : g.Lawful) {steps n} (checked : Below (g.answer steps) n) (i) (hi : i < n) :
    g.Hard (steps.get i).set (steps.get i).spare (steps.get i).bound := by
  induction i using Nat.strongRecOn with | _ i ih
  have earlier := fun child lt => ih child lt (by omega)
  have h := checked i hi
  simp only [answer, force_eq, Bool.and_eq_true, Bool.or_eq_true, Nat.ble_eq] at h
  have base := unfinished_sound law h.1
  rcases h.2 with low | h
  · exact fun U full close => (base U full close).imp id fun costly j solves => Nat.le_trans low (costly j solves)
  · rcases digit_cases h with h | ⟨child, lt, h⟩
    · exact (reply_sound law earlier h).hard law base
    · simp only [unpack, force_eq, pick_eq] at h
      split at h
      · exact (pigeonhole_sound (earlier child lt) h).hard law base
      · exact cover_sound law (earlier child lt) h

/-! ## The whole class -/

/-- The last of `n` steps proves the upper bound, unless the class is finished already. -/
def provesUpper (g : BitGame) (steps : Steps) (k : Nat) : Nat → Bool
  | 0 => g.finished g.full
  | n + 1 => Nat.beq (steps.get n).set g.full && Nat.ble (steps.get n).bound k

def provesLower (g : BitGame) (steps : Steps) (k : Nat) : Nat → Bool
  | 0 => Nat.beq k 0
  | n + 1 => g.holds g.full 0 (steps.get n) && Nat.ble k (steps.get n).bound

theorem upper_sound (law : g.Lawful) {steps n k} (checked : Below (g.ask steps) n)
    (h : g.provesUpper steps k n = true) : g.Solves g.full k := by
  cases n with
  | zero => exact .stop h
  | succ n =>
    simp [provesUpper] at h
    exact h.1 ▸ (ask_sound law checked n (by omega)).more h.2

theorem lower_sound (law : g.Lawful) {steps n k} (checked : Below (g.answer steps) n)
    (h : g.provesLower steps k n = true) {j} (solves : g.Solves g.full j) : k ≤ j := by
  cases n <;> simp [provesLower] at h
  · omega
  · have hard := answer_sound law checked _ (Nat.lt_succ_self _)
    exact Nat.le_trans h.2 ((hard g.full (fun _ => id) (holds_sound h.1 .self)).2 j solves)

end BitGame

end Exactlearn
