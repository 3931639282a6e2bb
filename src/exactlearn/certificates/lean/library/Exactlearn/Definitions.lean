/-!
# Definitions

This file says what an exported theorem means. It is the only one of the library that a reader must trust.

`X` is the type of instances and `L` that of labels. A concept is a function `X → L`, and a class is a set of concepts.
-/

set_option autoImplicit false

namespace Exactlearn

variable {α X L : Type}

/-! ## Sets, classes and measures -/

/-- `S a` says that `a` belongs to `S`. -/
abbrev Set (α : Type) := α → Prop

open Classical in
/-- The number of elements of a finite set. -/
noncomputable def size (S : Set α) : Nat :=
  if finite : ∃ list : List α, list.Nodup ∧ ∀ a, a ∈ list ↔ S a then finite.choose.length else 0

abbrev Class (X L : Type) := Set (X → L)

/-- Only `slack` and `noise` read more of a distance than the order and the ties within each `d x`. -/
abbrev Distance (X : Type) := X → X → Nat

/-- A measure of a class is given by the numbers that suffice. Its value is the least of them. -/
structure Measure (α : Type) where
  suffice : Set α

def Measure.AtMost [LE α] (M : Measure α) (k : α) : Prop := ∃ j, M.suffice j ∧ j ≤ k

def Measure.AtLeast [LE α] (M : Measure α) (k : α) : Prop := ∀ j, M.suffice j → k ≤ j

def Measure.Between [LE α] (M : Measure α) (lower upper : α) : Prop := M.AtLeast lower ∧ M.AtMost upper

def Measure.Is [LE α] (M : Measure α) (k : α) : Prop := M.Between k k

/-! ## Games and strategies -/

/-- The learner asks, and an adversary gives any reply that some remaining concept may give. -/
structure Game (Concept Query Reply : Type) where
  /-- `gives S c q r`: while the concepts `S` remain, `c` may answer `q` with `r`. -/
  gives : Set Concept → Concept → Query → Reply → Prop
  cost : Query → Reply → Nat := fun _ _ => 1

/-- A learner stops, or asks a query and goes on according to the reply. -/
inductive Strategy (Query Reply : Type) where
  | stop
  | ask (query : Query) (next : Reply → Strategy Query Reply)

section
variable {Concept Query Reply : Type}

/-- Only the concepts that may give that very reply remain. -/
def Game.after (G : Game Concept Query Reply) (S : Set Concept) (q : Query) (r : Reply) : Set Concept :=
  fun c => S c ∧ G.gives S c q r

/-- From `S`, whatever the adversary replies, the strategy pays at most `k` and stops at a finished set. -/
def Game.Wins (G : Game Concept Query Reply) (finished : Set (Set Concept)) :
    Strategy Query Reply → Set Concept → Nat → Prop
  | .stop, S, _ => finished S
  | .ask q next, S, k => ∀ r, (∃ c, G.after S q r c) →
      G.cost q r ≤ k ∧ G.Wins finished (next r) (G.after S q r) (k - G.cost q r)

/-- The least worst-case cost of a strategy. -/
def Game.value (G : Game Concept Query Reply) (finished : Set (Set Concept)) (C : Set Concept) : Measure Nat :=
  ⟨fun k => ∃ strategy, G.Wins finished strategy C k⟩

/-- At most one concept remains. -/
def Identified (S : Set Concept) : Prop := ∀ c c', S c → S c' → c = c'

end

/-! ## When a game ends -/

inductive Goal where
  | exact
  | hypothesis (ε : Rat)
  | diameter (ε : Rat)

/-- The share of the instances on which two concepts differ. -/
noncomputable def error (c c' : X → L) : Rat := (size fun x => c x ≠ c' x : Nat) / (size fun _ : X => True : Nat)

/-- Whether the game on the class `C` is over once `S` remains. -/
def Goal.Reached (goal : Goal) (C S : Class X L) : Prop :=
  Identified S ∨ match goal with
    | .exact => False
    | .hypothesis ε => ∃ h, C h ∧ ∀ c, S c → error h c < ε
    | .diameter ε => ∀ c c', S c → S c' → error c c' ≤ ε

/-! ## Query games -/

/-- The learner asks `x`, and is told `c x`. -/
def membership : Game (X → L) X L where
  gives _ c x a := a = c x

/-- The learner asks about the instance `point q`. It is told the label, and any `allowed` instance of another label
with that label, or `none` if there is no such instance. -/
def contrastive {Query : Type} (point : Query → X) (allowed : Class X L → (X → L) → Query → X → Prop) :
    Game (X → L) Query (L × Option (X × L)) where
  gives S c q
    | (a, some (y, b)) => a = c (point q) ∧ b = c y ∧ c y ≠ a ∧ allowed S c q y
    | (a, none) => a = c (point q) ∧ ∀ y, c y ≠ a → ¬ allowed S c q y

/-- Which of the allowed contrasts the teacher may give: any, or the one with the least `place`. -/
inductive Ties (X : Type) where
  | any
  | first (place : X → Nat)

def Ties.game {Query : Type} (ties : Ties X) (point : Query → X) (allowed : Class X L → (X → L) → Query → X → Prop) :=
  contrastive point fun S c q y => match ties with
    | .any => allowed S c q y
    | .first place => allowed S c q y ∧ ∀ z, c z ≠ c (point q) → allowed S c q z → place y ≤ place z

/-- No instance with another label than `x` is nearer to `x` than `y`. -/
def Nearest (d : Distance X) (c : X → L) (x y : X) : Prop := ∀ z, c z ≠ c x → d x y ≤ d x z

def minimumDistance (d : Distance X) (ties : Ties X := .any) := ties.game (L := L) id fun _ c x y => Nearest d c x y

/-- A query is an instance and a radius. -/
def proximity (d : Distance X) (ties : Ties X := .any) :=
  ties.game (L := L) Prod.fst fun _ _ (q : X × Nat) y => d q.1 y ≤ q.2

/-- How many remaining concepts label `x` and `y` differently. -/
noncomputable def disagreement (S : Class X L) : Distance X := fun x y => size fun c => S c ∧ c x ≠ c y

def dynamicMetric := contrastive (X := X) (L := L) id fun S c x y => Nearest (disagreement S) c x y

/-- The contrast may be up to `s` further from `x` than the nearest. -/
def slack (d : Distance X) (s : Nat) (ties : Ties X := .any) :=
  ties.game (L := L) id fun _ c x y => ∀ z, c z ≠ c x → d x y ≤ d x z + s

/-- √a ≤ √b + √s. Squared, that is a - b - s ≤ 2√(bs), and a difference of `Nat`s stops at 0. -/
abbrev RootWithin (a b s : Nat) : Prop := (a - b - s) ^ 2 ≤ 4 * b * s

/-- As `slack`, where `d` and `s` are the squares of the lengths. -/
def rootSlack (d : Distance X) (s : Nat) (ties : Ties X := .any) :=
  ties.game (L := L) id fun _ c x y => ∀ z, c z ≠ c x → RootWithin (d x y) (d x z) s

/-- The contrast is a nearest one, `z`, or lies within `g` of it. -/
def noise (d : Distance X) (g : Nat) (ties : Ties X := .any) :=
  ties.game (L := L) id fun _ c x y => ∃ z, c z ≠ c x ∧ Nearest d c x z ∧ (y = z ∨ d z y ≤ g)

/-- The learner proposes a concept of `H`. It is told where that is wrong and the right label, or `none`, for free. -/
def equivalence (H : Class X L) : Game (X → L) {h // H h} (Option (X × L)) where
  gives _ c h
    | some (y, b) => b = c y ∧ b ≠ h.val y
    | none => c = h.val
  cost _ r := if r.isSome then 1 else 0

/-- Each query is one of either game, as the learner likes. -/
def Game.or {Concept Q R Q' R' : Type} (G : Game Concept Q R) (G' : Game Concept Q' R') :
    Game Concept (Q ⊕ Q') (R ⊕ R') where
  gives S c
    | .inl q, .inl r => G.gives S c q r
    | .inr q, .inr r => G'.gives S c q r
    | _, _ => False
  cost
    | .inl q, .inl r => G.cost q r
    | .inr q, .inr r => G'.cost q r
    | _, _ => 1

/-- The learner picks `x` and predicts its label, and is then told `c x`. Only a mistake costs. -/
def selfDirected [DecidableEq L] : Game (X → L) (X × L) L where
  gives _ c q a := a = c q.1
  cost q a := if a = q.2 then 0 else 1

/-- A game given outright. `replies[q][r]` lists the places in `concepts` of those that may answer `q` with `r`. -/
def explicit (concepts : List (X → L)) (replies : List (List (List Nat))) :
    Game (X → L) (Fin replies.length) Nat where
  gives _ c q r := ∃ places, replies[q][r]? = some places ∧ ∃ i ∈ places, concepts[i]? = some c

/-- The least worst-case number of queries of `G` that reach the goal. -/
def queries {Query Reply : Type} (G : Game (X → L) Query Reply) (C : Class X L) (goal := Goal.exact) : Measure Nat :=
  G.value (goal.Reached C) C

def mq (C : Class X L) (goal := Goal.exact) := queries membership C goal

def cs_min (C : Class X L) (d : Distance X) (goal := Goal.exact) (ties : Ties X := .any) :=
  queries (minimumDistance d ties) C goal

def cs_prox (C : Class X L) (d : Distance X) (goal := Goal.exact) (ties : Ties X := .any) :=
  queries (proximity d ties) C goal

def cs_dyn (C : Class X L) := queries dynamicMetric C

def cs_min_slack (C : Class X L) (d : Distance X) (s : Nat) (goal := Goal.exact) (ties : Ties X := .any) :=
  queries (slack d s ties) C goal

def cs_min_root_slack (C : Class X L) (d : Distance X) (s : Nat) (goal := Goal.exact) (ties : Ties X := .any) :=
  queries (rootSlack d s ties) C goal

def cs_min_noise (C : Class X L) (d : Distance X) (g : Nat) (goal := Goal.exact) (ties : Ties X := .any) :=
  queries (noise d g ties) C goal

def eq (C : Class X L) (hypotheses := C) := queries (equivalence hypotheses) C

def mq_eq (C : Class X L) (hypotheses := C) := queries (membership.or (equivalence hypotheses)) C

def sd [DecidableEq L] (C : Class X L) := queries selfDirected C

/-! ## Dimensions -/

/-- Whichever part of the points is chosen, some concept has the label `one` on just that part. -/
def Shatters (C : Class X L) (one : L) (points : List X) : Prop :=
  ∀ part : Set X, ∃ c, C c ∧ ∀ x ∈ points, (c x = one ↔ part x)

/-- The size of the largest shattered set. The class has two labels, and `one` is either. -/
def vc (C : Class X L) (one : L) : Measure Nat :=
  ⟨fun k => ∀ points : List X, points.Nodup → Shatters C one points → points.length ≤ k⟩

/-- At most `k` instances tell `c` from every other concept of `S`. -/
def Teachable (S : Class X L) (k : Nat) (c : X → L) : Prop :=
  ∃ points : List X, points.length ≤ k ∧ ∀ c', S c' → (∀ x ∈ points, c' x = c x) → c' = c

/-- What remains after so many rounds, each of which removes the concepts that `k` instances teach. -/
def untaught (C : Class X L) (k : Nat) : Nat → Class X L
  | 0 => C
  | rounds + 1 => fun c => untaught C k rounds c ∧ ¬ Teachable (untaught C k rounds) k c

/-- The recursive teaching dimension: the least `k` for which nothing remains in the end. -/
def rtd (C : Class X L) : Measure Nat := ⟨fun k => ∃ rounds, ∀ c, ¬ untaught C k rounds c⟩

/-! ## Expected cost -/

section
variable {Concept Query Reply : Type}

/-- From `S`, whatever the target `c` replies, the strategy pays at most `k` and stops at a finished set. -/
def Game.Finds (G : Game Concept Query Reply) (finished : Set (Set Concept)) (c : Concept) :
    Strategy Query Reply → Set Concept → Nat → Prop
  | .stop, S, _ => finished S
  | .ask q next, S, k => ∀ r, G.gives S c q r →
      G.cost q r ≤ k ∧ G.Finds finished c (next r) (G.after S q r) (k - G.cost q r)

/-- Against the target `c`, one of the strategy's first `k` queries has the label `win`. -/
def Strategy.Hits (win : L) (c : X → L) : Strategy X L → Nat → Prop
  | .stop, _ => False
  | .ask x next, k => 1 ≤ k ∧ (c x = win ∨ (next (c x)).Hits win c (k - 1))

/-- The least average that a strategy `pays`, for a target that is drawn from `C` in proportion to `weight`. -/
def expected (pays : Strategy Query Reply → Concept → Nat → Prop) (C : Set Concept) (weight : Concept → Nat) :
    Measure Rat :=
  ⟨fun k => ∃ (strategy : Strategy Query Reply) (paid : Concept → Nat) (concepts : List Concept),
    concepts.Nodup ∧ (∀ c, c ∈ concepts ↔ C c) ∧ (∀ c, C c → pays strategy c (paid c)) ∧
    k = ((concepts.map fun c => weight c * paid c).sum : Nat) / ((concepts.map weight).sum : Nat)⟩

/-- The least expected cost of identifying the target. -/
def mean (G : Game Concept Query Reply) (C : Set Concept) (weight : Concept → Nat := fun _ => 1) :=
  expected (fun strategy c => G.Finds Identified c strategy C) C weight

/-- The least expected number of membership queries up to the label `win`, that last query included. -/
def mean_guesses (C : Class X L) (win : L) (weight : (X → L) → Nat := fun _ => 1) :=
  expected (fun strategy c => strategy.Hits win c) C weight

open Classical in
/-- Each concept of the list has the weight at its place. -/
noncomputable def prior (concepts : List Concept) (weights : List Nat) (c : Concept) : Nat :=
  ((concepts.zip weights).map fun (listed, weight) => if listed = c then weight else 0).sum

end

/-! ## A class and a distance given by their tables -/

/-- The rows of a matrix with `n` columns, as concepts. -/
def rows (n : Nat) (matrix : List (List Int)) : List (Fin n → Int) := matrix.map fun row x => row.getD x 0

def ofMatrix (n : Nat) (matrix : List (List Int)) : Class (Fin n) Int := fun c => c ∈ rows n matrix

def ofDistances (n : Nat) (matrix : List (List Nat)) : Distance (Fin n) := fun x y => (matrix.getD x []).getD y 0

def discrete : Distance X := fun _ _ => 1

/-! ## Families on the cube -/

/-- {0,1}^m. The variable `i` has the value `x i` at the instance `x`. -/
abbrev Cube (m : Nat) := Fin m → Bool

def hamming {m : Nat} : Distance (Cube m) := fun x y => (List.finRange m).countP fun i => x i != y i

/-- The place of an instance in lexicographic order. -/
def Cube.place {m : Nat} (x : Cube m) : Nat := (List.finRange m).foldl (fun place i => 2 * place + (x i).toNat) 0

def monotone_monomials (m : Nat) : Class (Cube m) Bool := fun c =>
  ∃ used : Fin m → Bool, c = fun x => decide (∀ i, used i → x i)

/-- A variable is absent (`none`), plain (`some true`) or negated (`some false`). -/
def monomials (m : Nat) : Class (Cube m) Bool := fun c =>
  ∃ sign : Fin m → Option Bool, c = fun x => decide (∀ i, sign i = none ∨ sign i = some (x i))

def clauses (m : Nat) : Class (Cube m) Bool := fun c =>
  ∃ sign : Fin m → Option Bool, c = fun x => decide (∃ i, sign i = some (x i))

def parities (m : Nat) : Class (Cube m) Bool := fun c =>
  ∃ used : Fin m → Bool, c = fun x => decide (((List.finRange m).countP fun i => used i && x i) % 2 = 1)

/-- "If the variable `index` has this `value`, answer `label`." -/
structure Rule (m : Nat) where
  index : Fin m
  value : Bool
  label : Bool

/-- The label of the first rule that applies, or else the default. -/
def firstMatch {m : Nat} (default : Bool) : List (Rule m) → Cube m → Bool
  | [], _ => default
  | rule :: rest, x => if x rule.index = rule.value then rule.label else firstMatch default rest x

def alternations : List Bool → Nat
  | a :: b :: rest => (if a = b then 0 else 1) + alternations (b :: rest)
  | _ => 0

/-- The labels, the default included, alternate at most `k` times. No list needs more than a rule per variable. -/
def decision_lists (m k : Nat) : Class (Cube m) Bool := fun c =>
  ∃ (rules : List (Rule m)) (default : Bool),
    rules.length ≤ m ∧ alternations (rules.map Rule.label ++ [default]) ≤ k ∧ c = firstMatch default rules

/-- 1 to `s` terms, each of 1 to `z` variables. -/
def monotone_dnf (m s z : Nat) : Class (Cube m) Bool := fun c =>
  ∃ terms : List (List (Fin m)), (1 ≤ terms.length ∧ terms.length ≤ s) ∧
    (∀ term ∈ terms, 1 ≤ term.length ∧ term.length ≤ z) ∧ c = fun x => terms.any fun term => term.all x

/-! ## Families on a line and on a grid -/

def gap {n : Nat} : Distance (Fin n) := fun x y => (x.val - y.val : Int).natAbs

/-- {0..n-1}^k. -/
abbrev Grid (k n : Nat) := Fin k → Fin n

def l1 {k n : Nat} : Distance (Grid k n) := fun x y => ((List.finRange k).map fun i => gap (x i) (y i)).sum

def Grid.place {k n : Nat} (x : Grid k n) : Nat := (List.finRange k).foldl (fun place i => n * place + (x i).val) 0

def thresholds (n : Nat) : Class (Fin n) Bool := fun c => ∃ t : Fin (n + 1), c = fun x => decide (x.val < t.val)

def singletons (n : Nat) : Class (Fin n) Bool := fun c => ∃ t : Fin n, c = fun x => decide (x = t)

def power_set (n : Nat) : Class (Fin n) Bool := fun _ => True

def rectangles (k n : Nat) : Class (Grid k n) Bool := fun c =>
  ∃ low high : Grid k n, (∀ i, low i ≤ high i) ∧ c = fun x => decide (∀ i, low i ≤ x i ∧ x i ≤ high i)

end Exactlearn
