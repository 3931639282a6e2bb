import Exactlearn.Rules
import Exactlearn.Weights

/-!
# The checker for `mean`

The *total* of a set is the least sum, over its concepts, of weight times queries. A step bounds the total of its set
from those of the parts that a query leaves. A part without a step has the plain bound of the *lines*: line `a` has a
slack `b` such that each set of weight `w` has a total of at least `a * w - b`.
-/

namespace Exactlearn

variable {X L : Type}

/-- Both games at once. Without a winning label, the game ends once the target is identified. -/
def Pays (win : Option L) (c : X → L) : Strategy X L → Class X L → Nat → Prop
  | .stop, S, _ => win = none ∧ Identified S
  | .ask x next, S, k => 1 ≤ k ∧ (some (c x) = win ∨ Pays win c (next (c x)) (membership.after S x (c x)) (k - 1))

theorem mean_eq {C : Class X L} {weight} : mean membership C weight = expected (fun s c => Pays none c s C) C weight := by
  refine congrArg (expected · C weight) (funext fun s => funext fun c => funext fun k => propext ?_)
  induction s generalizing C k with
  | stop => simp [Game.Finds, Pays]
  | ask x next ih => simp only [Game.Finds, Pays, ← ih]; simp [membership]

theorem mean_guesses_eq {C : Class X L} {win weight} :
    mean_guesses C win weight = expected (fun s c => Pays (some win) c s C) C weight := by
  refine congrArg (expected · C weight) (funext fun s => funext fun c => funext fun k => propext ?_)
  induction s generalizing C k with
  | stop => simp [Strategy.Hits, Pays]
  | ask x next ih => simp only [Strategy.Hits, Pays, ← ih, Option.some.injEq]

/-! ## The rules -/

/-- Where the step about `S` is, if the steps form a search tree. Nothing is assumed of it. -/
noncomputable def Steps.place (steps : Steps) (S : Nat) : Nat :=
  Steps.rec (motive := fun _ => Nat) 0 (fun set _ _ _ _ _ odd even => pick (Nat.ble S set)
    (pick (Nat.beq S set) 0 (Nat.succ (Nat.mul 2 odd))) (Nat.mul 2 (Nat.succ even))) steps

def Steps.placeCompiled : Steps → Nat → Nat
  | .nil, _ => 0
  | .node set _ _ _ odd even, S => pick (Nat.ble S set)
    (pick (Nat.beq S set) 0 (Nat.succ (Nat.mul 2 (odd.placeCompiled S)))) (Nat.mul 2 (Nat.succ (even.placeCompiled S)))

@[csimp] theorem Steps.place_compiled : @Steps.place = @Steps.placeCompiled := by
  funext steps S
  induction steps with
  | nil => rfl
  | node _ _ _ _ _ _ odd even => simp only [placeCompiled, ← odd, ← even]; rfl

/-- The bound that one of the first `n` steps has for `S`, or else `otherwise`. -/
@[macro_inline] def Steps.bound (steps : Steps) (n S otherwise : Nat) : Nat :=
  force (steps.place S) fun i => pick (pick (Nat.beq (steps.get i).set S) (Nat.blt i n) false) (steps.get i).bound otherwise

theorem Steps.bound_cases (steps : Steps) (n S) : (∀ k, steps.bound n S k = k) ∨
    ∃ i < n, (steps.get i).set = S ∧ ∀ k, steps.bound n S k = (steps.get i).bound := by
  by_cases found : (steps.get (steps.place S)).set = S ∧ steps.place S < n
  · exact .inr ⟨_, found.2, found.1, by simp [bound, found]⟩
  · exact .inl (by simp [bound]; omega)

structure MeanGame (X L : Type) where
  table : Table X L
  win : Option L
  weight : Nat → Nat

namespace MeanGame

variable [DecidableEq L] (g : MeanGame X L)

def wins (a : L) : Bool := decide (some a = g.win)

def done (S : Nat) : Bool := pick g.win.isSome (Nat.beq S 0) (single S)

/-- What `S` pays for a query, and the `total` of each part that it leaves. -/
def after (column : Column X L) (total : L → Nat → Nat) (S : Nat) : Nat :=
  Nat.add (g.weight S) (overParts column.cells (fun a P => pick (g.wins a) 0 (total a P)) S)

/-- The total of `P` is at most this, which is `tooMuch` unless `P` is done, or has a step and is less than `S`. -/
def atMost (steps : Steps) (n S tooMuch P : Nat) : Nat :=
  force P fun P => pick (g.done P) 0 (pick (Nat.blt P S) (steps.bound n P tooMuch) tooMuch)

/-- The query `hints` attains the bound of step `i`. -/
def ask (steps : Steps) (n i : Nat) : Bool :=
  force (steps.get i).set fun S => force (steps.get i).bound fun k =>
    Option.casesOn g.table.columns[(steps.get i).hints]? false fun column =>
      let total a := g.atMost steps n S (Nat.succ k) (Nat.land S (column.cell a))
      every column.cells (fun p => g.wins p.1 || Nat.ble (total p.1) k) && Nat.ble (g.after column (fun a _ => total a) S) k

/-- Line `a + 1` follows from line `a`: for a single concept, and whatever is asked. -/
def line (lines : Steps) (a : Nat) : Bool :=
  force (lines.get a).bound fun slack => force (lines.get (Nat.succ a)).bound fun next =>
    (g.win.isSome || every (List.range g.table.size) fun i => Nat.ble ((a + 1) * g.weight (2 ^ i)) next) &&
    every g.table.columns fun column => Nat.ble (overParts column.cells (fun label P =>
      pick (g.wins label) (a * g.weight P) (min slack (a * g.weight P))) g.table.full) next

/-- For a set of weight `w` that is not done. -/
def plain (lines : Steps) (height w : Nat) : Nat :=
  down id (fun a rest best => force (Nat.succ a) fun a => force (Nat.sub (Nat.mul a w) (lines.get a).bound) fun bound =>
    rest (pick (Nat.ble bound best) best bound)) height w

def atLeast (lines : Steps) (height : Nat) (steps : Steps) (n S : Nat) : Nat :=
  pick (g.done S) 0 (steps.bound n S (force (g.weight S) (plain lines height)))

/-- No query does better than the bound of step `i`. -/
def answer (lines : Steps) (height : Nat) (steps : Steps) (n i : Nat) : Bool :=
  force (steps.get i).set fun S => force (steps.get i).bound fun k => force (g.weight S) fun w =>
    every g.table.columns fun column => Nat.ble k
      (Nat.add w (overParts column.cells (fun a P => pick (g.wins a) 0 (g.atLeast lines height steps n P)) S))

/-! ## Their soundness -/

/-- The table is the class, `concepts` lists it, and the game's weights are `weight`. -/
structure Of (C : Class X L) (weight : (X → L) → Nat) (concepts : List (X → L)) : Prop where
  holds : g.table.Holds C
  listed : ∀ c, c ∈ concepts ↔ C c
  weighs : ∀ S, g.weight S = g.table.sum concepts weight S

/-- Each concept of `U` pays at most `paid`, though more than `U` may remain. -/
def Solves (C : Class X L) (strategy : Strategy X L) (paid : (X → L) → Nat) (U : Nat) : Prop :=
  Inside U g.table.full ∧ ∃ S : Class X L, ∀ c, g.table.members C U c → S c ∧ Pays g.win c strategy S (paid c)

variable {g} {C : Class X L} {weight paid : (X → L) → Nat} {concepts : List (X → L)} (of : g.Of C weight concepts)
include of

local notation "cost" paid:max => g.table.sum concepts fun c => weight c * paid c

theorem Of.weight_le {U S} (sub : Inside U S) : g.weight U ≤ g.weight S := by
  rw [of.weighs, of.weighs]
  exact Table.sum_le sub fun _ _ _ => Nat.le_refl _

theorem Of.stop {U} (solves : g.Solves C .stop paid U) : U = 0 ∨ g.win = none ∧ single U = true := by
  have ⟨sub, S, pays⟩ := solves
  refine Classical.or_iff_not_imp_left.2 fun some => ?_
  have ⟨c, hc⟩ := (of.holds.nonempty sub).2 some
  have ⟨_, plain, one⟩ := pays c hc
  exact ⟨plain, (of.holds.identified sub).2 fun c c' hc hc' => one c c' (pays c hc).1 (pays c' hc').1⟩

/-- A strategy that asks pays for the query and for each part, which the rest of it solves. -/
theorem Of.asks {x next U} (solves : g.Solves C (.ask x next) paid U) : ∃ column ∈ g.table.columns,
    g.after column (fun _ => cost (fun c => paid c - 1)) U ≤ (cost paid) U ∧
    ∀ p ∈ column.cells, ∀ P, Inside P U → Inside P p.2 → g.wins p.1 = false → g.Solves C (next p.1) (paid · - 1) P := by
  have ⟨sub, S, pays⟩ := solves
  obtain ⟨column, mem, rfl⟩ := of.holds.instances x
  refine ⟨column, mem, ?_, fun p hp P inU inCell goesOn => ⟨fun i hi => sub i (inU i hi), membership.after S column.x p.1, ?_⟩⟩
  · refine Nat.le_trans (Nat.add_le_add_left (overParts_le (g := fun _ => cost (fun c => paid c - 1)) ?_) _) ?_
    · intros; rw [pick_eq]; split <;> simp
    rw [of.holds.sum_parts of.listed mem, of.weighs, ← Table.sum_add]
    refine Table.sum_le (fun _ => id) fun c hc bit => ?_
    rw [Nat.add_comm, ← Nat.mul_succ]
    exact Nat.mul_le_mul_left _ (Nat.le_of_eq (Nat.sub_add_cancel (pays c ⟨(of.listed c).1 hc, bit⟩).2.1))
  · intro c hc
    have label := (of.holds.cells _ mem p hp c hc.1).1 (inCell _ hc.2)
    have ⟨left, _, rest⟩ := pays c ⟨hc.1, inU _ hc.2⟩
    rw [label] at rest
    exact ⟨⟨left, label.symm⟩, rest.resolve_left (of_decide_eq_false goesOn)⟩

theorem Of.line {lines a} (checked : Below (g.line lines) a) {strategy U} (solves : g.Solves C strategy paid U) :
    a * g.weight U ≤ (cost paid) U + (lines.get a).bound := by
  induction a generalizing strategy paid U with
  | zero => simp
  | succ a ih =>
    have step := checked a (by omega)
    simp only [MeanGame.line, force_eq, Bool.and_eq_true, Bool.or_eq_true, every_eq, List.all_eq_true, Nat.ble_eq] at step
    cases strategy with
    | stop =>
      by_cases zero : U = 0
      · simp [zero, of.weighs]
      have ⟨plain, one⟩ := (of.stop solves).resolve_left zero
      obtain ⟨i, rfl⟩ := (single_iff_pow zero).1 one
      have row := solves.1 i Nat.testBit_two_pow_self
      exact Nat.le_add_left_of_le (step.1.resolve_left (by simp [plain]) i (by simpa [Table.full] using row))
    | ask x next =>
      have ⟨column, mem, pays, rest⟩ := of.asks solves
      let saved label P := pick (g.wins label) (a * g.weight P) (min (lines.get a).bound (a * g.weight P))
      have parts := overParts_le (cells := column.cells) (S := U) (f := fun _ => g.table.sum concepts (a * weight ·))
        (g := fun label P => pick (g.wins label) 0 ((cost (fun c => paid c - 1)) P) + saved label P)
        fun p hp P inU inCell => by
          rw [Table.sum_mul, ← of.weighs]
          cases goesOn : g.wins p.1 <;> simp [saved, goesOn]
          have := ih (fun i lt => checked i (by omega)) (rest p hp P inU inCell goesOn)
          omega
      rw [of.holds.sum_parts of.listed mem, Table.sum_mul, ← of.weighs, overParts_add] at parts
      have few : overParts column.cells saved U ≤ (lines.get (a + 1)).bound :=
        Nat.le_trans (overParts_mono (fun label P Q sub => by
          have := Nat.mul_le_mul_left a (of.weight_le sub)
          simp only [saved, pick_eq]
          split <;> omega) solves.1) (step.2 column mem)
      rw [after, Nat.add_eq] at pays
      rw [Nat.succ_mul]
      omega

theorem Of.plain {lines height} (checked : Below (g.line lines) height) {strategy U} (solves : g.Solves C strategy paid U)
    (first : g.weight U ≤ (cost paid) U) : plain lines height (g.weight U) ≤ (cost paid) U := by
  unfold MeanGame.plain
  generalize step : (fun a rest best => _ : Nat → (Nat → Nat) → Nat → Nat) = f
  suffices ∀ best ≤ (cost paid) U, down id f height best ≤ (cost paid) U from this _ first
  induction height with
  | zero => exact fun _ => id
  | succ a ih =>
    subst step
    intro best le
    rw [down_succ, force_eq, force_eq, pick_eq]
    refine ih (fun i lt => checked i (by omega)) _ ?_
    split
    · exact le
    · exact Nat.sub_le_of_le_add (of.line checked solves)

/-- By induction on the strategy, so the steps need no order. -/
theorem Of.atLeast {lines height steps n} (lined : Below (g.line lines) height)
    (answered : Below (g.answer lines height steps n) n) {strategy U} (solves : g.Solves C strategy paid U) :
    g.atLeast lines height steps n U ≤ (cost paid) U := by
  induction strategy generalizing paid U with
  | stop =>
    have : g.done U = true := by rcases of.stop solves with h | h <;> simp [done, h, show single 0 = true from rfl]
    simp [MeanGame.atLeast, this]
  | ask x next ih =>
    have ⟨column, mem, pays, rest⟩ := of.asks solves
    rw [MeanGame.atLeast, pick_eq]
    split
    · exact Nat.zero_le _
    obtain plain | ⟨i, lt, rfl, found⟩ := steps.bound_cases n U
    · rw [plain, force_eq]
      exact of.plain lined solves (Nat.le_trans (Nat.le_add_right ..) pays)
    · have step := answered i lt
      simp only [answer, force_eq, every_eq, List.all_eq_true, Nat.ble_eq] at step
      rw [found]
      refine Nat.le_trans (step column mem) (Nat.le_trans (Nat.add_le_add_left (overParts_le ?_) _) pays)
      intro p hp P inU inCell
      cases goesOn : g.wins p.1
      · exact ih p.1 (rest p hp P inU inCell goesOn)
      · exact Nat.le_refl _

/-- Some strategy has a total of at most `k` on `S`. -/
def Attains (g : MeanGame X L) (C : Class X L) (weight : (X → L) → Nat) (concepts : List (X → L)) (S k : Nat) : Prop :=
  ∃ strategy, ∃ paid : (X → L) → Nat, (∀ c, g.table.members C S c → Pays g.win c strategy (g.table.members C S) (paid c)) ∧
    g.table.sum concepts (fun c => weight c * paid c) S ≤ k

theorem Of.attains_after {column S} (mem : column ∈ g.table.columns) {total : L → Nat}
    (parts : ∀ p ∈ column.cells, g.wins p.1 = false → g.Attains C weight concepts (S &&& column.cell p.1) (total p.1)) :
    g.Attains C weight concepts S (g.after column (fun a _ => total a) S) := by
  have each (a) : ∃ strategy, ∃ paid : (X → L) → Nat, (g.wins a = true → ∀ c, paid c = 0) ∧
      ∀ p ∈ column.cells, p.1 = a → g.wins a = false → (cost paid) (S &&& column.cell a) ≤ total a ∧
        ∀ c, g.table.members C (S &&& column.cell a) c →
          Pays g.win c strategy (g.table.members C (S &&& column.cell a)) (paid c) := by
    by_cases needed : ∃ p ∈ column.cells, p.1 = a ∧ g.wins a = false
    · obtain ⟨p, hp, rfl, goesOn⟩ := needed
      have ⟨strategy, paid, pays, le⟩ := parts p hp goesOn
      exact ⟨strategy, paid, by simp [goesOn], fun _ _ _ _ => ⟨le, pays⟩⟩
    · exact ⟨.stop, fun _ => 0, fun _ _ => rfl, fun p hp h h' => (needed ⟨p, hp, h, h'⟩).elim⟩
  have ⟨next, each⟩ := Classical.axiomOfChoice each
  have ⟨paid, each⟩ := Classical.axiomOfChoice each
  refine ⟨.ask column.x next, fun c => paid (c column.x) c + 1, fun c hc => ⟨Nat.le_add_left .., ?_⟩, ?_⟩
  · have same : membership.after (g.table.members C S) column.x (c column.x)
        = g.table.members C (S &&& column.cell (c column.x)) := funext fun c' => by
      by_cases hc' : C c' <;> simp [Game.after, Table.members, hc']
      simp [of.holds.cell mem _ c' hc', membership, eq_comm (a := c column.x)]
    have ⟨p, hp, label⟩ := of.holds.labels _ mem c hc.1
    refine Classical.or_iff_not_imp_left.2 fun goesOn => ?_
    exact same ▸ ((each _).2 p hp label (decide_eq_false goesOn)).2 c (same ▸ ⟨hc, rfl⟩)
  · simp only [Nat.mul_succ, Table.sum_add, ← of.weighs]
    rw [Nat.add_comm, ← of.holds.sum_parts of.listed mem]
    refine Nat.add_le_add_left (overParts_le fun p hp P inS inCell => ?_) _
    have sub : Inside P (S &&& column.cell p.1) := fun i hi => by
      simp [inS i hi, Column.testBit_cell.2 ⟨p, hp, rfl, inCell i hi⟩]
    refine Nat.le_trans (Table.sum_le (g := fun c => weight c * paid p.1 c) sub fun c hc bit => ?_) ?_
    · rw [(of.holds.cells _ mem p hp c ((of.listed c).1 hc)).1 (inCell _ bit)]
      exact Nat.le_refl _
    · cases goesOn : g.wins p.1
      · exact ((each _).2 p hp rfl goesOn).1
      · simp [(each _).1 goesOn, Table.sum, List.map_const']

theorem Of.atMost {steps n} (asked : Below (g.ask steps n) n) (S) {tooMuch P} (sub : Inside P g.table.full)
    (lt : g.atMost steps n S tooMuch P < tooMuch) : g.Attains C weight concepts P (g.atMost steps n S tooMuch P) := by
  induction S using Nat.strongRecOn generalizing tooMuch P with | _ S ih
  rw [MeanGame.atMost, force_eq, pick_eq, pick_eq] at lt ⊢
  by_cases done : g.done P = true
  · refine ⟨.stop, fun _ => 0, fun c hc => ?_, by simp [Table.sum, List.map_const']⟩
    cases plain : g.win <;> simp [MeanGame.done, plain] at done
    · exact ⟨rfl, (of.holds.identified sub).1 done⟩
    · simp [Table.members, done] at hc
  by_cases less : P < S <;> simp only [done, Nat.blt_eq, less, if_true, if_false, Bool.false_eq_true, Nat.lt_irrefl] at lt ⊢
  obtain missing | ⟨i, known, rfl, found⟩ := steps.bound_cases n P
  · simp [missing] at lt
  have step := asked i known
  simp only [ask, force_eq] at step
  cases listed : g.table.columns[(steps.get i).hints]? <;> rw [listed] at step
  · contradiction
  simp only [Bool.and_eq_true, every_eq, List.all_eq_true, Bool.or_eq_true, Nat.ble_eq] at step
  have ⟨strategy, paid, pays, le⟩ := of.attains_after (List.mem_of_getElem? listed)
    (total := fun a => g.atMost steps n (steps.get i).set ((steps.get i).bound + 1) ((steps.get i).set &&& Column.cell _ a))
    fun p hp goesOn => ih _ less (sub.and _) (Nat.lt_succ_of_le ((step.1 p hp).resolve_left (by simp [goesOn])))
  exact ⟨strategy, paid, pays, found _ ▸ Nat.le_trans le step.2⟩

omit of in
/-- The soundness theorem. `least` and `most` bound the total of the class. -/
theorem sound (holds : g.table.Holds C) (weighs : g.table.Weighs C weight g.weight) {strategy adversary lines asks answers height}
    (asked : Below (g.ask strategy asks) asks) (lined : Below (g.line lines) height)
    (answered : Below (g.answer lines height adversary answers) answers) (least most : Nat) (lower upper : Rat)
    (ends : (Nat.ble least (g.atLeast lines height adversary answers g.table.full) &&
      Nat.ble (g.atMost strategy asks (g.table.full + 1) (most + 1) g.table.full) most &&
      lower ≤ (least : Rat) / g.weight g.table.full && (most : Rat) / g.weight g.table.full ≤ upper) = true) :
    (expected (fun s c => Pays g.win c s C) C weight).Between lower upper := by
  simp only [Bool.and_eq_true, Nat.ble_eq, decide_eq_true_eq] at ends
  obtain ⟨⟨⟨atLeast, atMost⟩, below⟩, above⟩ := ends
  have share {a b : Nat} (le : a ≤ b) (w : Nat) : (a : Rat) / w ≤ (b : Rat) / w := by
    rw [Rat.div_def, Rat.div_def]
    refine Rat.mul_le_mul_of_nonneg_right (Rat.natCast_le_natCast.2 le) ?_
    rcases Nat.eq_zero_or_pos w with rfl | positive
    · simp
    · exact Rat.le_of_lt (Rat.inv_pos.2 (Rat.natCast_pos.2 positive))
  constructor
  · rintro _ ⟨s, paid, concepts, nodup, listed, pays, rfl⟩
    have of : g.Of C weight concepts := ⟨holds, listed, weighs concepts nodup listed⟩
    have le := of.atLeast lined answered ⟨fun _ => id, C, fun c hc => ⟨hc.1, pays c hc.1⟩⟩
    rw [← holds.sum_full listed, ← holds.sum_full listed, ← of.weighs]
    exact Rat.le_trans below (share (Nat.le_trans atLeast le) _)
  · have ⟨concepts, nodup, listed⟩ := holds.exists_list
    have of : g.Of C weight concepts := ⟨holds, listed, weighs concepts nodup listed⟩
    have ⟨s, paid, pays, le⟩ := of.atMost asked _ (fun _ => id) (Nat.lt_succ_of_le atMost)
    rw [holds.members_full] at pays
    refine ⟨_, ⟨s, paid, concepts, nodup, listed, pays, rfl⟩, ?_⟩
    rw [← holds.sum_full listed, ← holds.sum_full listed, ← of.weighs]
    exact Rat.le_trans (share (Nat.le_trans le atMost) _) above

end MeanGame

end Exactlearn
