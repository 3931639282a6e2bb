import Exactlearn.Tables

/-!
# The concepts of each family, as a list

`F.concepts` runs through the parameters of the family `F`, so it may hold a concept twice. `F.listed` proves that it
holds those of the definition and no others.
-/

namespace Exactlearn

variable {α : Type}

instance : Listed Bool := ⟨[false, true], by decide, by decide⟩

instance : Listed (Option Bool) := ⟨[none, some false, some true], by rintro (_ | _ | _) <;> decide, by decide⟩

def prepend {m} (first : α) (rest : Fin m → α) : Fin (m + 1) → α
  | ⟨0, _⟩ => first
  | ⟨i + 1, lt⟩ => rest ⟨i, Nat.lt_of_succ_lt_succ lt⟩

/-- In lexicographic order. -/
def functions (values : List α) : (m : Nat) → List (Fin m → α)
  | 0 => [Fin.elim0]
  | m + 1 => let shorter := functions values m; gather values fun a => each shorter (prepend a)

instance {m} [Listed α] : Listed (Fin m → α) where
  all := functions Listed.all m
  complete f := by
    induction m with
    | zero => exact List.mem_singleton.2 (funext nofun)
    | succ m ih =>
      simp only [functions, gather_eq, each_eq, List.mem_flatMap, List.mem_map]
      exact ⟨f 0, Listed.complete _, fun i => f i.succ, ih _, funext fun | ⟨0, _⟩ => rfl | ⟨_ + 1, _⟩ => rfl⟩
  nodup := by
    induction m with
    | zero => simp [functions]
    | succ m ih =>
      simp only [functions, gather_eq, each_eq, List.Nodup, List.pairwise_flatMap, List.forall_mem_map]
      exact ⟨fun a _ => ih.map _ fun f g ne same => ne (funext fun i => congrFun same i.succ),
        Listed.nodup.imp fun ne _ _ _ _ same => ne (congrFun same 0)⟩

theorem listed_by {β} [Listed α] {quick formula : α → β} (same : ∀ a, quick a = formula a) (c) :
    c ∈ each Listed.all quick ↔ ∃ a, c = formula a := by
  simp [same, eq_comm (a := c)]

theorem ofMatrix.listed (n matrix c) : c ∈ rows n matrix ↔ ofMatrix n matrix c := .rfl

/-! ## On the cube -/

def monotone_monomials.concepts (m : Nat) : List (Cube m → Bool) :=
  each Listed.all fun (used : Cube m) x => every (List.finRange m) fun i => pick (used i) (x i) true

theorem monotone_monomials.listed (m c) : c ∈ concepts m ↔ monotone_monomials m c :=
  listed_by (fun used => funext fun x => Bool.eq_iff_iff.2 (by simp [Classical.or_iff_not_imp_left])) c

def monomials.concepts (m : Nat) : List (Cube m → Bool) :=
  each Listed.all fun (sign : Fin m → Option Bool) x => every (List.finRange m) fun i =>
    Option.casesOn (sign i) true fun plain => pick (x i) plain (!plain)

theorem monomials.listed (m c) : c ∈ concepts m ↔ monomials m c := by
  refine listed_by (fun sign => funext fun x => Bool.eq_iff_iff.2 ?_) c
  simp only [every_eq, List.all_eq_true, List.mem_finRange, forall_const, decide_eq_true_eq]
  exact forall_congr' fun i => by rcases sign i with _ | _ | _ <;> cases x i <;> decide

def clauses.concepts (m : Nat) : List (Cube m → Bool) :=
  each Listed.all fun (sign : Fin m → Option Bool) x => exist (List.finRange m) fun i =>
    Option.casesOn (sign i) false fun plain => pick (x i) plain (!plain)

theorem clauses.listed (m c) : c ∈ concepts m ↔ clauses m c := by
  refine listed_by (fun sign => funext fun x => Bool.eq_iff_iff.2 ?_) c
  simp only [exist_eq, List.any_eq_true, List.mem_finRange, true_and, decide_eq_true_eq]
  exact exists_congr fun i => by rcases sign i with _ | _ | _ <;> cases x i <;> decide

def parities.concepts (m : Nat) : List (Cube m → Bool) :=
  each Listed.all fun (used : Cube m) x => fold (fun i odd => pick (used i && x i) (!odd) odd) false (List.finRange m)

theorem parities.listed (m c) : c ∈ concepts m ↔ parities m c := by
  refine listed_by (fun used => funext fun x => ?_) c
  induction List.finRange m with
  | nil => rfl
  | cons i rest ih =>
    rw [fold_cons, ih, List.countP_cons]
    cases used i && x i <;> simp [← decide_not]
    omega

/-- The lists of at most `n` of the values that pass the test. Every tail of a list that passes must pass too. -/
def listsOf (values : List α) (test : List α → Bool) : Nat → List (List α)
  | 0 => [[]]
  | n + 1 => [] :: gather (listsOf values test n) fun rest => gather values fun a => pick (test (a :: rest)) [a :: rest] []

theorem mem_listsOf {values : List α} {test n l} (empty : test [] = true)
    (tails : ∀ a l, test (a :: l) = true → test l = true) :
    l ∈ listsOf values test n ↔ l.length ≤ n ∧ test l = true ∧ ∀ a ∈ l, a ∈ values := by
  induction n generalizing l with
  | zero => cases l <;> simp [listsOf, empty]
  | succ n ih =>
    cases l with
    | nil => simp [listsOf, empty]
    | cons a l =>
      have := tails a l
      simp [listsOf, ih]
      grind

def Rule.all (m : Nat) : List (Rule m) :=
  gather (List.finRange m) fun i => [⟨i, false, false⟩, ⟨i, false, true⟩, ⟨i, true, false⟩, ⟨i, true, true⟩]

def decision_lists.concepts (m k : Nat) : List (Cube m → Bool) :=
  gather Listed.all fun default =>
    each (listsOf (Rule.all m) (fun rules => alternations (rules.map Rule.label ++ [default]) ≤ k) m) (firstMatch default)

theorem decision_lists.listed (m k c) : c ∈ concepts m k ↔ decision_lists m k c := by
  have all (rule : Rule m) : rule ∈ Rule.all m := by
    rw [Rule.all, gather_eq]
    exact List.mem_flatMap.2 ⟨rule.index, List.mem_finRange _, by rcases rule with ⟨_, _ | _, _ | _⟩ <;> simp⟩
  have fewer (a l) : alternations l ≤ alternations (a :: l) := by cases l <;> simp [alternations]
  have mem (default l) := @mem_listsOf _ (Rule.all m) (fun rules => alternations (rules.map Rule.label ++ [default]) ≤ k)
    m l (by simp [alternations]) fun _ _ h => decide_eq_true (Nat.le_trans (fewer ..) (of_decide_eq_true h))
  simp only [concepts, gather_eq, each_eq, List.mem_flatMap, List.mem_map, mem, decide_eq_true_eq]
  exact ⟨fun ⟨default, _, rules, h, e⟩ => ⟨rules, default, h.1, h.2.1, e.symm⟩,
    fun ⟨rules, default, short, few, e⟩ => ⟨default, Listed.complete _, rules, ⟨short, few, fun _ _ => all _⟩, e.symm⟩⟩

/-- The sublists of at most `n` values. -/
def chosen : List α → Nat → List (List α) :=
  fold (fun a rest n => Nat.casesOn n [[]] fun less => fold (fun l more => (a :: l) :: more) (rest n) (rest less))
    fun _ => [[]]

theorem chosen_succ (a : α) (rest n) : chosen (a :: rest) (n + 1) = (chosen rest n).map (a :: ·) ++ chosen rest (n + 1) := by
  show fold _ (chosen rest (n + 1)) (chosen rest n) = _
  induction chosen rest n <;> simp_all

theorem chosen_sound {values l : List α} {n} (h : l ∈ chosen values n) : l.length ≤ n ∧ ∀ a ∈ l, a ∈ values := by
  induction values generalizing l n with
  | nil => cases List.mem_singleton.1 h; simp
  | cons a rest ih =>
    cases n with
    | zero => cases List.mem_singleton.1 h; simp
    | succ n =>
      rw [chosen_succ, List.mem_append, List.mem_map] at h
      obtain ⟨l, h, rfl⟩ | h := h <;> have := ih h <;> grind

open Classical in
theorem chosen_complete {values l : List α} {n} (short : l.length ≤ n) (sub : ∀ a ∈ l, a ∈ values) :
    ∃ l' ∈ chosen values n, ∀ a, a ∈ l' ↔ a ∈ l := by
  induction values generalizing l n with
  | nil => exact ⟨[], List.mem_singleton_self _, fun a => ⟨nofun, sub a⟩⟩
  | cons a rest ih =>
    cases n with
    | zero => exact ⟨[], List.mem_singleton_self _, by simp_all⟩
    | succ n =>
      rw [chosen_succ]
      by_cases used : a ∈ l
      · have fewer : (l.filter (· ≠ a)).length < l.length := List.length_filter_lt_length_iff_exists.2 ⟨a, used, by simp⟩
        have ⟨l', mem, same⟩ := @ih (l.filter (· ≠ a)) n (by omega) (by grind)
        exact ⟨a :: l', List.mem_append_left _ (List.mem_map_of_mem mem), by grind⟩
      · exact (ih short (by grind)).imp fun _ h => ⟨List.mem_append_right _ h.1, h.2⟩

/-- The sublists of 1 to `n` values. -/
def someOf (values : List α) (n : Nat) : List (List α) := gather (chosen values n) fun l => pick l.isEmpty [] [l]

theorem mem_someOf {values l : List α} {n} : l ∈ someOf values n ↔ l ∈ chosen values n ∧ 1 ≤ l.length := by
  cases l <;> simp [someOf] <;> grind

theorem someOf_complete {values l : List α} {n} (length : 1 ≤ l.length ∧ l.length ≤ n) (sub : ∀ a ∈ l, a ∈ values) :
    ∃ l' ∈ someOf values n, ∀ a, a ∈ l' ↔ a ∈ l :=
  have ⟨l', mem, same⟩ := chosen_complete length.2 sub
  have ⟨a, ha⟩ := List.exists_mem_of_length_pos length.1
  ⟨l', mem_someOf.2 ⟨mem, List.length_pos_of_mem ((same a).2 ha)⟩, same⟩

def monotone_dnf.concepts (m s z : Nat) : List (Cube m → Bool) :=
  each (someOf (someOf (List.finRange m) z) s) fun terms x => exist terms fun term => every term x

theorem monotone_dnf.listed (m s z c) : c ∈ concepts m s z ↔ monotone_dnf m s z c := by
  simp only [concepts, each_eq, exist_eq, every_eq, List.mem_map]
  constructor
  · rintro ⟨terms, mem, rfl⟩
    have ⟨mem, filled⟩ := mem_someOf.1 mem
    refine ⟨terms, ⟨filled, (chosen_sound mem).1⟩, fun term own => ?_, rfl⟩
    have ⟨mem, filled⟩ := mem_someOf.1 ((chosen_sound mem).2 term own)
    exact ⟨filled, (chosen_sound mem).1⟩
  · rintro ⟨terms, length, sizes, rfl⟩
    have sorted (term) (own : term ∈ terms) := someOf_complete (sizes term own) fun i _ => List.mem_finRange i
    have ⟨terms', mem, same⟩ := someOf_complete (values := someOf (List.finRange m) z) (n := s)
      (l := terms.pmap (fun _ h => h.choose) sorted) (by simpa using length) fun _ listed => by
        obtain ⟨term, own, rfl⟩ := List.mem_pmap.1 listed
        exact (sorted term own).choose_spec.1
    refine ⟨terms', mem, funext fun x => Bool.eq_iff_iff.2 ?_⟩
    simp only [List.any_eq_true, List.all_eq_true, same, List.mem_pmap]
    constructor
    · rintro ⟨_, ⟨term, own, rfl⟩, all⟩
      exact ⟨term, own, fun i hi => all i (((sorted term own).choose_spec.2 i).2 hi)⟩
    · rintro ⟨term, own, all⟩
      exact ⟨_, ⟨term, own, rfl⟩, fun i hi => all i (((sorted term own).choose_spec.2 i).1 hi)⟩

/-! ## On a line and on a grid -/

def thresholds.concepts (n : Nat) : List (Fin n → Bool) := each Listed.all fun (t : Fin (n + 1)) x => x.val < t.val

theorem thresholds.listed (n c) : c ∈ concepts n ↔ thresholds n c := listed_by (fun _ => rfl) c

def singletons.concepts (n : Nat) : List (Fin n → Bool) := each Listed.all fun (t : Fin n) x => x = t

theorem singletons.listed (n c) : c ∈ concepts n ↔ singletons n c := listed_by (fun _ => rfl) c

def power_set.concepts (n : Nat) : List (Fin n → Bool) := Listed.all

theorem power_set.listed (n c) : c ∈ concepts n ↔ power_set n c := iff_true_intro (Listed.complete c)

def rectangles.concepts (k n : Nat) : List (Grid k n → Bool) :=
  gather Listed.all fun (low : Grid k n) => gather Listed.all fun (high : Grid k n) =>
    pick (every (List.finRange k) fun i => Nat.ble (low i) (high i))
      [fun x => every (List.finRange k) fun i => Nat.ble (low i) (x i) && Nat.ble (x i) (high i)] []

theorem rectangles.listed (k n c) : c ∈ concepts k n ↔ rectangles k n c := by
  have same (low high x : Grid k n) : (every (List.finRange k) fun i => Nat.ble (low i) (x i) && Nat.ble (x i) (high i))
      = decide (∀ i, low i ≤ x i ∧ x i ≤ high i) := Bool.eq_iff_iff.2 (by simp [Fin.le_def])
  simp only [concepts, same]
  simp [rectangles, Fin.le_def]

end Exactlearn
